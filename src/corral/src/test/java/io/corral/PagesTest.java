package io.corral;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A page ends with its price, however it came into its cache, and whichever node put it there. */
@ExtendWith(VertxExtension.class)
class PagesTest {
  @RegisterExtension final TestCluster cluster = new TestCluster("--appendonly", "yes");

  private final Catalog prices = new Catalog().put("lamp", "40");
  private String name = "page";

  @Test
  void writtenPageEndsWithItsPrice() {
    List<Corral> nodes = cluster.startNodes(2);
    for (boolean behind : List.of(false, true)) {
      for (boolean loadedBefore : List.of(false, true)) {
        name = "page-" + behind + "-" + loadedBefore;
        writePages(nodes, behind, loadedBefore);
      }
    }
  }

  private void writePages(List<Corral> nodes, boolean behind, boolean loadedBefore) {
    CacheOptions options = behind ? Database.behind() : Catalog.options();
    CorralCache<String> read = pagesOn(nodes.get(0), options);
    CorralCache<String> written = pagesOn(nodes.get(1), options);
    if (loadedBefore) {
      // The writing node knows only of a page that has no parts.
      result(written.get("about"));
      result(read.get("other"));
    }
    List<Function<String, Future<?>>> writes =
        List.of(
            key -> written.put(key, "written"),
            written::remove,
            key -> written.update(key, () -> succeededFuture("written")),
            key ->
                written.update(
                    key, (same, load) -> succeededFuture(load.tag("pages")).map("written")));

    for (int i = 0; i < (behind ? 2 : writes.size()); i++) {
      String key = "page" + i;
      result(writes.get(i).apply(key));
      result(read.get(key));
      if (behind) {
        Await.until(
            () ->
                assertThat(result(nodes.get(0).inspect(name, key)).getBoolean("queued")).isFalse());
      }
      prices.put("lamp", "3" + i);
      result(nodes.get(0).invalidate(new Invalidation().key("product", "lamp")));

      assertThat(result(read.get(key))).isEqualTo("costs 3" + i);
      assertThat(result(written.get(key))).isEqualTo("costs 3" + i);
    }
  }

  @Test
  void writtenValueOfACacheWhoseLoaderReadsNothingOutlastsOtherInvalidations(Vertx vertx) {
    Corral node = result(Corral.create(vertx, new CorralOptions()));
    CorralCache<String> pages = pagesOn(node, Catalog.options());
    CorralCache<String> plain = prices.on(node);
    result(pages.get("page"));

    result(plain.update("chair", () -> succeededFuture("90")));
    result(plain.update("desk", () -> succeededFuture("200")));
    result(pages.invalidate("page"));

    assertThat(result(plain.get("chair"))).isEqualTo("90");
  }

  @Test
  void writtenValuesOfACacheWithNoLoaderAreKept(Vertx vertx) {
    Corral node = result(Corral.create(vertx, new CorralOptions()));
    prices.on(node);
    CorralCache<String> carts = node.cache("cart", String.class, Catalog.options());

    result(carts.update("a", () -> succeededFuture("1")));
    result(carts.update("b", () -> succeededFuture("2")));

    assertThat(result(carts.get("a"))).isEqualTo("1");
  }

  @Test
  void pageLivesNoLongerThanItsPriceWouldOnTheNodeThatReadsIt() {
    List<Corral> nodes = cluster.startNodes(2);
    result(pagesOn(nodes.get(0), Catalog.options()).get("lamp"));
    Duration lowered = Duration.ofMillis(200);
    CorralCache<String> price =
        nodes.get(1).cache("product", String.class, Catalog.options().setTtl(lowered), prices);
    CorralCache<String> pages =
        nodes
            .get(1)
            .cache(name, String.class, Catalog.options(), (key, load) -> load.get(price, "lamp"));
    prices.put("lamp", "35");

    Await.until(() -> assertThat(result(pages.get("lamp"))).isEqualTo("35"));
  }

  @Test
  void pageThatNamesItsPartsEndsOnlyWithThem(Vertx vertx) {
    Corral node = result(Corral.create(vertx, new CorralOptions()));
    CorralCache<String> pages = pagesOn(node, Catalog.options());
    CorralCache<String> products = prices.on(node);
    result(pages.update("page", (key, load) -> load.get(products, "lamp").map("written")));

    result(products.invalidate("chair"));
    assertThat(result(pages.get("page"))).isEqualTo("written");
    result(products.invalidate("lamp"));
    assertThat(result(pages.get("page"))).isEqualTo("costs 40");
  }

  @ParameterizedTest
  @CsvSource({"false", "true"})
  void nothingFromBeforeABypassIsServedAfterIt(boolean all) {
    List<Corral> nodes = cluster.startNodes(2);
    List<CorralCache<String>> pages =
        nodes.stream().map(node -> pagesOn(node, Catalog.options())).toList();
    pages.forEach(cache -> result(cache.get("page")));
    result(all ? nodes.get(0).setMode(Mode.BYPASS) : nodes.get(0).setMode("product", Mode.BYPASS));

    prices.put("lamp", "35");
    result(all ? nodes.get(1).setMode(Mode.NORMAL) : nodes.get(1).setMode("product", Mode.NORMAL));

    pages.forEach(cache -> assertThat(result(cache.get("page"))).isEqualTo("costs 35"));
    assertThat(prices.loads()).isEqualTo(2);
  }

  private CorralCache<String> pagesOn(Corral node, CacheOptions options) {
    CorralCache<String> products = prices.on(node);
    return node.cache(
        name,
        String.class,
        options,
        (key, load) ->
            key.equals("about")
                ? succeededFuture("about us")
                : load.get(products, "lamp").map(price -> "costs " + price),
        writes -> succeededFuture());
  }
}
