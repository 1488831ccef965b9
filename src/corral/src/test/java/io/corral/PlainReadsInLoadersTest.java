package io.corral;

import static io.corral.testing.Await.result;
import static io.corral.testing.Catalog.options;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A plain read inside a loader is a nested one, and no other read is. */
@ExtendWith(VertxExtension.class)
class PlainReadsInLoadersTest {
  private final Catalog catalog = new Catalog().put("lamp", "40").put("desk", "90");
  private final AtomicInteger pageLoads = new AtomicInteger();
  private Vertx vertx;
  private Corral corral;
  private CorralCache<String> prices;

  @BeforeEach
  void start(Vertx vertx) {
    this.vertx = vertx;
    corral = result(Corral.create(vertx, new CorralOptions()));
    prices = catalog.on(corral);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "get",
        "timer",
        "worker",
        "bus",
        "blocking",
        "entry",
        "all",
        "own loader",
        "present"
      })
  void pageEndsWithThePriceThatItRead(String way) {
    vertx.eventBus().consumer("ping", ping -> ping.reply("pong"));
    Loader<String> loader =
        switch (way) {
          case "get" -> (key, load) -> prices.get(key);
          case "timer" -> (key, load) -> vertx.timer(1).compose(due -> prices.get(key));
          case "worker" ->
              (key, load) -> vertx.executeBlocking(() -> prices.get(key)).compose(read -> read);
          case "bus" ->
              (key, load) -> vertx.eventBus().request("ping", "").compose(pong -> prices.get(key));
          case "blocking" -> Loader.blocking((key, load) -> prices.get(key).await());
          case "entry" -> (key, load) -> prices.getEntry(key).map(Entry::value);
          case "all" -> (key, load) -> prices.getAll(List.of(key)).map(all -> all.get(key));
          case "own loader" -> (key, load) -> prices.get(key, catalog);
          default ->
              (key, load) ->
                  prices
                      .getIfPresent(key)
                      .compose(held -> held == null ? prices.get(key) : succeededFuture(held));
        };
    CorralCache<String> pages = pages(loader);
    result(prices.get("lamp"));
    assertThat(result(pages.get("lamp"))).as("from a hit").isEqualTo("40");

    edit("lamp", "35");
    assertThat(result(pages.get("lamp"))).as("from a miss").isEqualTo("35");
    edit("lamp", "30");
    assertThat(result(pages.get("lamp"))).isEqualTo("30");
    edit("desk", "80");
    result(pages.get("lamp"));

    assertThat(pageLoads).hasValue(3);
  }

  @Test
  void pageDependsOnAKeyThatWasNotPresent() {
    CorralCache<String> pages = pages((key, load) -> prices.getIfPresent(key).map("page"));
    result(pages.get("lamp"));
    edit("desk", "80");
    assertThat(result(pages.getIfPresent("lamp"))).isEqualTo("page");

    edit("lamp", "35");

    assertThat(result(pages.getIfPresent("lamp"))).isNull();
  }

  @Test
  void pageThatGaveUpOnAReadIsNotStored() {
    CorralCache<String> pages =
        pages((key, load) -> prices.get(key).timeout(1, MILLISECONDS).otherwise("n/a"));
    catalog.hold();
    assertThat(result(pages.get("lamp"))).isEqualTo("n/a");

    catalog.release();
    result(prices.get("lamp"));

    assertThat(result(pages.get("lamp"))).isEqualTo("40");
  }

  @Test
  void loaderOfOneCallTracksItsReadsToo() {
    CorralCache<String> pages = corral.cache("page", String.class, options());
    result(pages.get("lamp", (key, load) -> prices.get(key)));

    edit("lamp", "35");

    assertThat(result(pages.getIfPresent("lamp"))).isNull();
  }

  @Test
  void everyKeyOfABatchDependsOnItsPlainReadsAndOnlyItsOwnOnTheOthers() {
    BatchLoader<String> loader =
        (keys, loads) ->
            prices
                .get("lamp")
                .compose(lamp -> loads.apply("a").get(prices, "desk"))
                .map(desk -> Map.of("a", "A", "b", "B"));
    CorralCache<String> pages = corral.cache("page", String.class, options(), loader);
    result(pages.getAll(List.of("a", "b")));

    edit("desk", "80");
    assertThat(result(pages.getIfPresent("a"))).isNull();
    assertThat(result(pages.getIfPresent("b"))).isEqualTo("B");
    edit("lamp", "35");
    assertThat(result(pages.getIfPresent("b"))).isNull();
  }

  @Test
  void readsOnTheSameEventLoopAreNotCaughtUpInALoad() {
    Context shared = vertx.getOrCreateContext();
    Promise<Void> gate = Promise.promise();
    CorralCache<String> pages =
        result(on(shared, () -> succeededFuture(pages((key, load) -> gate.future().map("page")))));
    Future<String> page = on(shared, () -> pages.get("a"));
    Future<String> ofOneCall =
        on(shared, () -> pages.get("b", (key, load) -> gate.future().map("own")));
    Await.until(() -> assertThat(pageLoads).hasValue(1));

    result(on(shared, () -> prices.get("lamp")));
    gate.complete();
    result(Future.all(page, ofOneCall));
    edit("lamp", "35");

    assertThat(result(pages.getIfPresent("a"))).isEqualTo("page");
    assertThat(result(pages.getIfPresent("b"))).isEqualTo("own");
  }

  @Test
  void readAfterTheLoadHasEndedIsAnOrdinaryOne() {
    Promise<Context> left = Promise.promise();
    CorralCache<String> pages =
        pages(
            (key, load) -> {
              left.tryComplete(Vertx.currentContext());
              return succeededFuture("page");
            });
    result(pages.get("a"));
    result(pages.invalidate("a"));

    assertThat(result(on(result(left.future()), () -> pages.get("a")))).isEqualTo("page");
  }

  @Test
  void plainReadOfItsOwnKeyIsACycle() {
    List<CorralCache<String>> self = new ArrayList<>();
    self.add(pages((key, load) -> self.get(0).get(key)));

    assertThat(Await.failure(self.get(0).get("a"), ErrorCode.LOAD_FAILED))
        .hasMessageContaining("cycle");
  }

  private CorralCache<String> pages(Loader<String> loader) {
    return corral.cache(
        "page",
        String.class,
        options(),
        (key, load) -> {
          pageLoads.incrementAndGet();
          return loader.load(key, load);
        });
  }

  private void edit(String key, String price) {
    catalog.put(key, price);
    result(prices.invalidate(key));
  }

  private static <T> Future<T> on(Context context, Supplier<Future<T>> call) {
    Promise<T> result = Promise.promise();
    context.runOnContext(now -> call.get().onComplete(result));
    return result.future();
  }
}
