package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Bus;
import io.corral.testing.Catalog;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Batches, nested reads, stale values and the off switch, on a real Redis and a real cluster. */
@Tag("slow")
class ShieldTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  private final Catalog catalog = new Catalog(load -> load.tag("brand:7")).put("42", "v1");

  @Test
  void getAllKeepsTheCallersOrderAndLoadsTheRestInOneCall() {
    List<Set<String>> calls = new CopyOnWriteArrayList<>();
    BatchLoader<String> loader =
        (keys, loads) -> {
          calls.add(keys);
          keys.forEach(key -> loads.apply(key).tag("of " + key));
          return succeededFuture(
              keys.stream()
                  .filter(key -> !key.equals("absent"))
                  .collect(Collectors.toMap(key -> key, key -> "v" + key)));
        };
    List<Corral> nodes = cluster.startNodes(2);
    List<CorralCache<String>> caches =
        nodes.stream()
            .map(node -> node.cache("product", String.class, Catalog.options(), loader))
            .toList();
    result(caches.get(0).get("local"));
    result(caches.get(1).get("redis"));
    calls.clear();

    Map<String, String> values =
        result(caches.get(0).getAll(List.of("z", "local", "absent", "redis", "z", "a")));

    assertThat(values)
        .containsExactly(
            Map.entry("z", "vz"),
            Map.entry("local", "vlocal"),
            Map.entry("redis", "vredis"),
            Map.entry("a", "va"));
    assertThat(calls).containsExactly(Set.of("z", "absent", "a"));
    assertThat(result(caches.get(1).getEntry("a")).tags()).containsExactly("of a");
    assertThat(result(caches.get(0).getAll(List.of()))).isEmpty();
    failure(caches.get(0).getAll(List.of("a", "")), ErrorCode.BAD_REQUEST);
    failure(caches.get(0).getAll(Collections.nCopies(10_001, "a")), ErrorCode.TOO_LARGE);
  }

  @Test
  void getAllAsksRedisForAllItsMissesInOneCommand() {
    List<Corral> nodes = cluster.startNodes(2);
    List<String> keys = IntStream.range(0, 500).mapToObj(i -> "k" + i).toList();
    keys.forEach(key -> catalog.put(key, key));
    // A reply must fit in the budget even if every value has the largest size.
    CacheOptions small = Catalog.options().setMaxValueSize(1024);
    result(catalog.on(nodes.get(0), small).warm(keys));
    // Until it has seen how small they are, a node pipelines several small commands.
    result(catalog.on(nodes.get(1), small).getAll(keys.subList(0, 30)));
    cluster.redis().call("CONFIG", "RESETSTAT");

    assertThat(result(catalog.on(nodes.get(1), small).getAll(keys)).values())
        .containsExactlyElementsOf(keys);

    assertThat(cluster.redis().calls("mget") + cluster.redis().calls("get")).isOne();
    assertThat(catalog.loads()).isEqualTo(500);
  }

  @Test
  void pageEndsWithAnyOfItsPartsOrTheirTagsAndOnlyThatPartIsReloaded() {
    List<Corral> nodes = cluster.startNodes(2);
    List<String> ids = IntStream.range(0, 20).mapToObj(Integer::toString).toList();
    Catalog parts = new Catalog();
    ids.forEach(id -> parts.put(id, "."));
    Loader<String> tagged = (id, load) -> parts.load(id, load.tag("brand:" + id));
    List<CorralCache<String>> pages = new ArrayList<>();
    for (Corral node : nodes) {
      CorralCache<String> products = node.cache("product", String.class, Catalog.options(), tagged);
      pages.add(
          node.cache(
              "page",
              String.class,
              Catalog.options(),
              (key, load) -> load.getAll(products, ids).map(all -> String.join("", all.values()))));
    }
    assertThat(result(pages.get(0).get("lamps"))).isEqualTo(".".repeat(20));
    assertThat(result(pages.get(1).getEntry("lamps")).source()).isEqualTo(Source.REDIS);

    parts.put("0", "K");
    result(nodes.get(0).invalidate(new Invalidation().key("product", "0")));
    assertThat(result(pages.get(1).get("lamps"))).startsWith("K.");
    parts.put("19", "T");
    result(nodes.get(1).invalidateTag("brand:19"));
    assertThat(result(pages.get(0).get("lamps"))).startsWith("K.").endsWith(".T");

    assertThat(parts.loads()).isEqualTo(22);
  }

  @Test
  void pageThatSwallowedAFailureOrUsedANoStorePartIsNotStored() {
    Corral node = cluster.start(0);
    CorralCache<String> parts =
        node.cache(
            "part",
            String.class,
            Catalog.options(),
            (key, load) ->
                key.equals("broken")
                    ? failedFuture("down")
                    : succeededFuture(key)
                        .map(
                            value -> {
                              if (key.equals("private")) {
                                load.noStore();
                              }
                              return value;
                            }));
    CorralCache<String> pages =
        node.cache(
            "page",
            String.class,
            Catalog.options(),
            (key, load) -> load.get(parts, key).otherwise("sorry"));

    List<String> keys = List.of("broken", "private", "fine");
    assertThat(result(pages.getAll(keys)).values()).containsExactly("sorry", "private", "fine");

    assertThat(keys.stream().map(key -> result(pages.getEntry(key)).source()))
        .containsExactly(Source.ORIGIN, Source.ORIGIN, Source.LOCAL);
  }

  @Test
  void loadersOnTwoNodesThatWaitForEachOtherFailAndNameTheCycle() {
    List<Corral> nodes = cluster.startNodes(2);
    catalog.hold();
    List<Future<String>> reads = new ArrayList<>();
    for (String key : List.of("a", "b")) {
      CorralCache<String> cache =
          nodes.get(reads.size()).cache("product", String.class, Catalog.options());
      reads.add(
          cache.get(
              key,
              (same, load) ->
                  catalog
                      .load(key, load)
                      .compose(row -> load.get(cache, key.equals("a") ? "b" : "a"))));
      catalog.on(nodes.get(reads.size() - 1));
    }
    catalog.awaitLoads(2);
    catalog.release();

    for (Future<String> read : reads) {
      assertThat(failure(read, ErrorCode.LOAD_FAILED))
          .hasMessageContainingAll("cycle", "product \"a\"", "product \"b\"");
    }
  }

  @Test
  void softlyInvalidatedValueAnswersStaleAndItsLoaderCanKeepItWithItsTags() {
    List<Corral> nodes = cluster.startNodes(2);
    CacheOptions options =
        Catalog.options()
            .setStaleWhileRevalidate(Duration.ofHours(1))
            .setReplicaLag(Duration.ofMillis(1));
    List<String> previous = new CopyOnWriteArrayList<>();
    Loader<String> keeping =
        (key, load) -> {
          String old = load.previous();
          previous.add(String.valueOf(old));
          return old != null ? succeededFuture(old) : catalog.load(key, load);
        };
    List<CorralCache<String>> caches =
        nodes.stream().map(node -> node.cache("product", String.class, options, keeping)).toList();
    result(caches.get(0).get("42"));

    result(nodes.get(0).invalidate(new Invalidation().key("product", "42").soft()));
    Entry<String> stale = result(caches.get(1).getEntry("42"));
    assertThat(stale.stale()).isTrue();
    assertThat(stale.remainingTtl()).isNegative();
    Await.until(() -> assertThat(result(caches.get(1).getEntry("42")).stale()).isFalse());
    assertThat(previous).startsWith("null", "v1");

    catalog.put("42", "v2");
    result(nodes.get(0).invalidateTag("brand:7"));
    assertThat(result(caches.get(1).get("42"))).isEqualTo("v2");
  }

  @Test
  void refreshGoesOnWhenTheVerticleWhoseReadStartedItIsUndeployed() {
    Corral node = cluster.start(0);
    CacheOptions options = Catalog.options().setStaleWhileRevalidate(Duration.ofHours(1));
    CorralCache<String> cache = catalog.on(node, options);
    result(cache.get("42"));
    catalog.put("42", "v2");
    result(node.invalidate(new Invalidation().tag("brand:7").soft()));
    Catalog stuck = new Catalog();
    stuck.hold();
    String reader =
        cluster.deploy(0, context -> stuck.on(node, options).get("42"), new JsonObject());
    stuck.awaitLoads(1);

    result(TestCluster.vertx(0).undeploy(reader));

    Await.until(() -> assertThat(result(cache.get("42"))).isEqualTo("v2"));
  }

  @Test
  void loaderIsToldOfARecentInvalidationOfItsKeyOrItsTag() {
    List<Boolean> recent = new CopyOnWriteArrayList<>();
    Corral node = cluster.start(0);
    CorralCache<String> cache =
        node.cache(
            "product",
            String.class,
            Catalog.options().setReplicaLag(Duration.ofMinutes(10)),
            (key, load) -> {
              recent.add(load.tag("of " + key).recentlyInvalidated());
              return succeededFuture(key);
            });
    Stream.of("a", "b").forEach(key -> result(cache.get(key)));

    result(node.invalidate(new Invalidation().key("product", "a").tag("of b")));
    Stream.of("a", "b").forEach(key -> result(cache.get(key)));

    assertThat(recent).containsExactly(false, false, true, true);
  }

  @Test
  void modeSetOnTheBusWithRedisDownReachesEveryNodeAndOutlivesThemAll() {
    List<Corral> nodes = cluster.startNodes(2);
    catalog.on(nodes.get(0));
    Bus.whenListening(TestCluster.vertx(2), "corral.product", "42");
    cluster.redis().kill();

    result(
        Bus.request(
            TestCluster.vertx(0),
            "corral",
            "setMode",
            JsonObject.of("mode", "bypass", "cache", "product")));
    Corral late = cluster.start(2);
    Await.until(
        () ->
            assertThat(Status.of(late).getJsonObject("modes"))
                .isEqualTo(JsonObject.of("product", "bypass")));
    cluster.redis().start();
    Await.until(
        () ->
            assertThat(cluster.redis().call("HEXISTS", "corral:shop:modes", "product"))
                .isEqualTo(1L));
    Stream.concat(nodes.stream(), Stream.of(late)).forEach(node -> result(node.close()));

    Corral restarted = cluster.start(0);
    CorralCache<String> cache = catalog.on(restarted);
    assertThat(Stream.of(1, 2).map(read -> result(cache.getEntry("42")).source()))
        .containsOnly(Source.ORIGIN);
    result(restarted.setMode(Mode.NORMAL));
    assertThat(Stream.of(1, 2).map(read -> result(cache.getEntry("42")).source()))
        .containsExactly(Source.ORIGIN, Source.LOCAL);
    assertThat(cluster.redis().call("HKEYS", "corral:shop:modes")).isEqualTo(List.of("*"));
  }
}
