package io.corral;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Bus;
import io.corral.testing.Catalog;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Invalidation across nodes, on a real Redis and a real cluster. */
class FreshnessTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  private final Catalog catalog = new Catalog(load -> load.tag("brand:7")).put("42", "v1");

  enum By {
    KEY,
    TAG,
    CACHE;

    Future<Void> invalidate(Corral node) {
      return node.invalidate(
          switch (this) {
            case KEY -> new Invalidation().key("product", "42");
            case TAG -> new Invalidation().tag("brand:7");
            case CACHE -> new Invalidation().cache("product");
          });
    }
  }

  @ParameterizedTest
  @EnumSource
  void loadBegunBeforeAnInvalidationDoesNotFillTheCache(By by) {
    List<Corral> nodes = cluster.startNodes(2);
    CorralCache<String> a = catalog.on(nodes.get(0));
    CorralCache<String> b = catalog.on(nodes.get(1));
    catalog.hold();
    Future<String> early = a.get("42");
    catalog.awaitLoads(1);

    catalog.put("42", "v2");
    result(by.invalidate(nodes.get(1)));
    assertThat(early.isComplete()).as("the invalidation did not wait for the loader").isFalse();
    List<Future<String>> later = List.of(a.get("42"), b.get("42"));
    catalog.release();

    assertThat(result(early)).isEqualTo("v1");
    assertThat(Await.results(later)).containsOnly("v2");
    assertThat(result(a.get("42"))).isEqualTo("v2");
    assertThat(result(b.get("42"))).isEqualTo("v2");
  }

  @Test
  void everyEditIsReadBackOnTheOtherNodesWithOneLoad() {
    List<CorralCache<String>> caches = cluster.startNodes(3).stream().map(catalog::on).toList();
    for (int round = 0; round < 200; round++) {
      catalog.put("42", "v" + round);
      result(caches.get(round % 3).invalidate("42"));

      assertThat(Await.results(caches.stream().map(cache -> cache.get("42")).toList()))
          .containsOnly("v" + round);
      assertThat(catalog.loads()).isEqualTo(round + 1);
    }
  }

  @Test
  void tagReachesEveryCacheAndLeavesOtherValuesAlone() {
    List<Corral> nodes = cluster.startNodes(2);
    Catalog untagged = new Catalog().put("42", "menu");
    CorralCache<String> product = catalog.on(nodes.get(0));
    CorralCache<String> card = nodes.get(0).cache("card", String.class, Catalog.options(), catalog);
    CorralCache<String> menu =
        nodes.get(0).cache("menu", String.class, Catalog.options(), untagged);
    Await.results(List.of(product.get("42"), card.get("42"), menu.get("42")));

    catalog.put("42", "v2");
    result(nodes.get(1).invalidateTag("brand:7"));

    assertThat(Await.results(List.of(product.get("42"), card.get("42")))).containsOnly("v2");
    assertThat(result(menu.getEntry("42")).source()).isEqualTo(Source.LOCAL);
  }

  @Test
  void absentValueWithoutTagsEndsWithAnyTag() {
    Corral node = cluster.start(0);
    Catalog empty = new Catalog();
    CorralCache<String> cache = empty.on(node);
    assertThat(result(cache.get("42"))).isNull();

    empty.put("42", "new");
    result(node.invalidateTag("brand:7"));

    assertThat(result(cache.get("42"))).isEqualTo("new");
  }

  @Test
  void fillingColdKeysSendsNoInvalidation() {
    List<Corral> nodes = cluster.startNodes(2);
    CorralCache<String> cache = catalog.on(nodes.get(0));
    long atTheStart = cluster.redis().calls("unlink");

    Await.results(IntStream.range(0, 10_000).mapToObj(i -> cache.get("cold" + i)).toList());

    assertThat(catalog.loads()).isEqualTo(10_000);
    assertThat(cluster.redis().call("HGET", "corral:shop:control", "head")).isEqualTo("0");
    assertThat(cluster.redis().calls("unlink")).isEqualTo(atTheStart);
  }

  @Test
  void invalidateAllTouchesNoEntryHoweverManyThereAre() {
    Corral node = cluster.start(0);
    CorralCache<String> cache = catalog.on(node);
    result(cache.get("42"));
    RedisServer redis = cluster.redis();
    String copy =
        "local entry = redis.call('GET', KEYS[1] .. '42')"
            + " for i = ARGV[1], ARGV[1] + 9999 do redis.call('SET', KEYS[1] .. 'k' .. i, entry) end";
    for (int from = 0; from < 1_000_000; from += 10_000) {
      redis.call("EVAL", copy, 1, "corral:shop:product:1:", from);
    }
    assertThat(result(cache.getEntry("k999999")).source()).isEqualTo(Source.REDIS);
    redis.call("CONFIG", "RESETSTAT");

    result(cache.invalidateAll());

    assertThat(Stream.of("keys", "scan", "del", "unlink").map(redis::calls)).containsOnly(0L);
    assertThat(Status.position(node)).as("records").isOne();
    assertThat(redis.call("DBSIZE")).isEqualTo(1_000_002L);
    assertThat(result(cache.get("k999999"))).isNull();
    assertThat(result(cache.get("k0"))).isNull();
  }

  @Test
  void invalidationOfTheMostItemsReachesEveryOne() {
    List<Corral> nodes = cluster.startNodes(2);
    CorralCache<String> cache = catalog.put("0", "v1").put("99999", "v1").on(nodes.get(1));
    Await.results(List.of(cache.get("0"), cache.get("99999")));
    List<String> keys = IntStream.range(0, 100_000).mapToObj(Integer::toString).toList();

    catalog.put("0", "v2").put("99999", "v2");
    result(nodes.get(0).invalidate(new Invalidation().keys("product", keys)));

    assertThat(Await.results(List.of(cache.get("0"), cache.get("99999")))).containsOnly("v2");
  }

  @Test
  void entryOlderThanTheLogIsNotTrustedByANewNode() {
    CorralOptions options = cluster.options().setLogWindow(10);
    Corral writer = cluster.start(0, options);
    result(catalog.on(writer).get("42"));
    catalog.put("42", "v2");
    result(writer.invalidateTag("brand:7"));
    for (int i = 0; i < 20; i++) {
      result(writer.invalidateTag("other" + i));
    }

    assertThat(result(catalog.on(cluster.start(1, options)).get("42"))).isEqualTo("v2");
    assertThat(cluster.redis().call("HEXISTS", "corral:shop:control", 2))
        .as("trimmed")
        .isEqualTo(0L);
  }

  @Test
  void nodeWithoutCachesInvalidatesAndCountsOnlyNamesThatNobodyDeclares() {
    List<Corral> nodes = cluster.startNodes(2);
    Corral writer = nodes.get(0);
    CorralCache<String> cache = catalog.on(nodes.get(1));
    result(cache.get("42"));

    catalog.put("42", "v2");
    result(writer.invalidate(new Invalidation().key("product", "42")));
    result(writer.invalidate(new Invalidation().key("prodcut", "42")));

    assertThat(result(cache.get("42"))).isEqualTo("v2");
    Await.until(() -> assertThat(Status.of(writer).getLong("undeclaredInvalidations")).isOne());
  }

  @Test
  void twoNamespacesOnOneAddressRefuseTheBusRatherThanTakeEachOthersInvalidations() {
    CorralCache<String> cache = catalog.on(cluster.start(0));
    cluster.start(1, cluster.options().setNamespace("billing"));

    Await.until(
        () -> {
          for (int request = 0; request < 4; request++) {
            assertThat(
                    Bus.refusal(
                        Bus.request(
                            TestCluster.vertx(0), "corral", "invalidate", new JsonObject())))
                .hasMessageContaining("give each its own address");
          }
        });

    assertThat(result(cache.get("42"))).isEqualTo("v1");
  }

  @Test
  void nodeThatStopsLeavesTheRoster() {
    List<Corral> nodes = cluster.startNodes(2, cluster.options().setLease(Duration.ofHours(1)));

    result(nodes.get(1).close());

    Await.until(() -> assertThat(Status.of(nodes.get(0)).getJsonArray("peers")).isEmpty());
    assertThat(
            Status.of(cluster.start(2, cluster.options().setLease(Duration.ofHours(1))))
                .getJsonArray("peers"))
        .hasSize(1);
  }
}
