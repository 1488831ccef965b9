package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.config.Sizes;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Nodes with the least {@code maxMemory}, of which 6.4MB is for work. */
@Tag("slow")
class MemoryTest {
  private static final String TEN_KB = "x".repeat(10_000);
  private static final String MEGABYTE = "x".repeat(1_000_000);

  @RegisterExtension final TestCluster cluster = new TestCluster("--appendonly", "yes");

  private static final Vertx alone = Vertx.vertx();

  private final List<Corral> nodes = new ArrayList<>();
  private final AtomicInteger loads = new AtomicInteger();

  @AfterAll
  static void closeVertx() {
    result(alone.close());
  }

  @AfterEach
  void allWorkHasGivenItsRoomBack() {
    for (Corral node : nodes) {
      Await.until(
          () -> {
            JsonObject uses = Status.of(node).getJsonObject("memory").getJsonObject("byUse");
            List.of("tiers", "bookkeeping", "reports").forEach(uses::remove);
            assertThat(uses.getMap().values())
                .isNotEmpty()
                .allMatch(bytes -> ((Number) bytes).longValue() == 0, uses.encode());
          });
    }
  }

  @Test
  void floodOfReadsIsRefusedAtOnceAndStopsNothingElse() {
    Corral node = start();
    Catalog catalog = new Catalog().put("hot", "v1").put("slow", "v1");
    CorralCache<String> flooded = catalog.on(node);
    CorralCache<String> other = echo(node, "other", "v");
    result(flooded.get("hot"));
    catalog.hold();

    List<Future<String>> waiting = untilRefused("waiting reads", i -> flooded.get("slow"));

    assertThat(flooded.get("hot").result()).isEqualTo("v1");
    assertThat(result(other.get("a"))).isEqualTo("v");
    result(flooded.invalidate("hot"));
    assertThat(Status.of(node).getJsonObject("lease").getBoolean("held")).isTrue();
    catalog.release();
    assertThat(Await.results(waiting)).hasSizeGreaterThan(1000).containsOnly("v1");
  }

  @Test
  void loopOfInvalidationsIsRefusedAndEveryAcceptedOneIsConfirmed() {
    CorralCache<String> cache = echo(start(), "product", "v");

    List<Future<Void>> accepted =
        onOneTurnOfAnEventLoop(() -> untilRefused("invalidations", i -> cache.invalidate("k" + i)));

    assertThat(Await.results(accepted)).hasSizeGreaterThan(1000);
  }

  @Test
  void floodOfOneCachesInvalidationsThroughTheNodeStopsNoOthers() {
    Corral node = start();
    echo(node, "product", "v");
    echo(node, "other", "v");

    List<Future<Void>> accepted =
        onOneTurnOfAnEventLoop(
            () -> {
              List<Future<Void>> calls =
                  untilRefused(
                      "invalidations of cache product",
                      i -> node.invalidate(new Invalidation().key("product", "k" + i)));
              calls.add(node.invalidate(new Invalidation().key("other", "k")));
              calls.add(node.invalidate(new Invalidation().key("product", "k").tag("brand:7")));
              return calls;
            });

    assertThat(Await.results(accepted)).hasSizeGreaterThan(1000);
  }

  @Test
  void everyAcceptedWriteReachesTheOrigin() {
    Map<String, String> origin = new ConcurrentHashMap<>();
    CorralCache<String> cache = writingBehind(start(), origin, succeededFuture());

    List<Future<Void>> accepted =
        onOneTurnOfAnEventLoop(() -> untilRefused("writes", i -> cache.put("k" + i, TEN_KB)));

    Await.results(accepted);
    Await.until(() -> assertThat(origin).hasSameSizeAs(accepted).hasSizeGreaterThan(100));
  }

  @Test
  void queueWithoutRedisCountsForTheBudget() {
    Corral node = result(Corral.create(alone, new CorralOptions().setMaxMemory(16 * Sizes.MB)));
    nodes.add(node);
    Map<String, String> origin = new ConcurrentHashMap<>();
    Promise<Void> originIsBack = Promise.promise();
    CorralCache<String> cache = writingBehind(node, origin, originIsBack.future());

    int queued = 0;
    while (queued < 1000 && result(cache.put("k" + queued, TEN_KB).map(true).otherwise(false))) {
      queued++;
    }

    assertThat(queued).isBetween(200, 500);
    originIsBack.complete();
    int expected = queued;
    Await.until(() -> assertThat(origin).hasSize(expected));
  }

  @Test
  void writeThatCanNeverFitIsTooLarge() {
    CorralCache<String> cache =
        writingBehind(start(), new ConcurrentHashMap<>(), succeededFuture());

    assertThat(failure(cache.put("k", MEGABYTE.repeat(2)), ErrorCode.TOO_LARGE))
        .hasMessageContaining("maxMemory of 16MB");
    result(cache.put("k", "small"));
  }

  @Test
  void largestGetAllsSucceedSideBySideWithNoOverflowOfTheWaitQueue() {
    Corral node = start(0, cluster.options().setMaxMemory(100 * Sizes.MB));
    CorralCache<String> cache = echo(node, "product", "v");

    List<Future<Map<String, String>>> calls =
        IntStream.range(0, 3).mapToObj(i -> cache.getAll(keys(i + "-", 10_000))).toList();

    assertThat(List.copyOf(result(calls.get(0)).keySet())).isEqualTo(keys("0-", 10_000));
    assertThat(Await.results(calls)).allMatch(values -> values.size() == 10_000);
    assertThat(loads).hasValue(30_000);
  }

  @Test
  void getAllThatIsTooLargeIsRefusedAfterFewLoads() {
    CorralCache<String> cache = echo(start(), "product", TEN_KB);

    assertThat(failure(cache.getAll(keys("k", 10_000)), ErrorCode.TOO_LARGE))
        .hasMessageContaining("ask for fewer keys");

    assertThat(loads.get()).isLessThan(500);
  }

  @Test
  void warmingGoesThroughMoreThanTheBudgetAndRefusesKeysThatCannotBeHeld() {
    BatchLoader<String> loader =
        (keys, load) ->
            succeededFuture(keys.stream().collect(Collectors.toMap(key -> key, key -> TEN_KB)));
    CorralCache<String> cache = start().cache("product", String.class, Catalog.options(), loader);

    result(cache.warm(keys("k", 3000)));

    assertThat((Long) cluster.redis().call("DBSIZE")).isGreaterThanOrEqualTo(3000);
    assertThat(cache.warm(keys("k".repeat(1000), 10_000)).cause())
        .hasMessageContaining("lets one call have");
  }

  @Test
  void largeInvalidationUnlinksInSlicesAndSucceedsEvenIfItsKeysCannotBeHeld() {
    Corral node = start();
    CorralCache<String> cache = echo(node, "product", "v");
    List<String> keys = keys("k".repeat(1000), 20_000);
    List<String> last = keys.subList(19_000, 20_000);
    result(cache.getAll(last));

    result(node.invalidate(new Invalidation().keys("product", keys)));
    result(cache.getAll(last));
    assertThat(loads).hasValue(2000);

    result(node.invalidate(new Invalidation().keys("product", keys.subList(18_000, 20_000))));
    assertThat((Long) cluster.redis().call("DBSIZE")).isLessThan(10);
  }

  @Test
  void largeValuesReachBothNodesFromTheOriginAndFromRedis() {
    nodes.addAll(cluster.startNodes(2, cluster.options().setMaxMemory(16 * Sizes.MB)));
    List<CorralCache<String>> caches =
        nodes.stream().map(node -> echo(node, "product", MEGABYTE)).toList();
    caches.forEach(cache -> result(cache.get("first")));

    for (int pass = 0; pass < 2; pass++) {
      List<Future<Integer>> reads = new ArrayList<>();
      keys("k", 24)
          .forEach(key -> caches.forEach(cache -> reads.add(cache.get(key).map(String::length))));

      assertThat(Await.results(reads)).containsOnly(MEGABYTE.length());
    }
    assertThat(Status.cache(nodes.get(0)).getLong("localBytes"))
        .isBetween(4 * Sizes.MB, 8 * Sizes.MB);
    assertThat(loads.get()).isBetween(25, 49);
  }

  @Test
  void copiesThatWereWarmedFromRedisAreWeighedAgainOnceOneIsDecoded() {
    nodes.addAll(cluster.startNodes(2, cluster.options().setMaxMemory(64 * Sizes.MB)));
    JsonArray rows = new JsonArray();
    IntStream.range(0, 1000).forEach(id -> rows.add(JsonObject.of("id", id)));
    List<CorralCache<JsonArray>> caches =
        nodes.stream()
            .map(
                node ->
                    node.cache(
                        "product",
                        JsonArray.class,
                        Catalog.options(),
                        (key, load) -> succeededFuture(rows)))
            .toList();
    List<String> keys = keys("k", 20);
    caches.forEach(cache -> result(cache.warm(keys)));
    long encoded = keys.size() * (long) rows.encode().length();

    result(caches.get(1).get(keys.get(0)));

    Await.until(
        () ->
            assertThat(Status.cache(nodes.get(1)).getLong("localBytes"))
                .isGreaterThan(5 * encoded));
  }

  @Test
  void readsOfAWorkerVerticleThatIsGoneGiveTheirRoomBack() {
    Catalog catalog = new Catalog().put("slow", "v1");
    CorralCache<String> cache = catalog.on(start());
    catalog.hold();
    Vertx vertx = TestCluster.vertx(0);
    String worker =
        result(
            vertx.deployVerticle(
                context ->
                    succeededFuture(List.of(cache.get("slow"), cache.getAll(List.of("slow", "b")))),
                new DeploymentOptions()
                    .setThreadingModel(ThreadingModel.WORKER)
                    .setWorkerPoolName("its-own")));
    catalog.awaitLoads(2);
    Future<String> bystander = cache.get("slow");

    result(vertx.undeploy(worker));
    catalog.release();

    assertThat(result(bystander)).isEqualTo("v1");
  }

  @Test
  void parentGetsChildrenThatTogetherAreMoreThanCanBeInFlight() {
    Corral node = start();
    CorralCache<String> parts = echo(node, "part", TEN_KB.repeat(20));
    CorralCache<String> pages =
        node.cache(
            "page",
            String.class,
            Catalog.options(),
            (key, load) ->
                Future.all(keys("p", 12).stream().map(part -> load.get(parts, part)).toList())
                    .map("whole"));

    assertThat(result(pages.get("home"))).isEqualTo("whole");
  }

  @Test
  void batchLoaderIsFirstAskedForAFewOfManyKeys() {
    List<Integer> batches = new CopyOnWriteArrayList<>();
    BatchLoader<String> loader =
        (keys, load) -> {
          batches.add(keys.size());
          return succeededFuture(
              keys.stream().collect(Collectors.toMap(key -> key, key -> MEGABYTE)));
        };
    CorralCache<String> cache = start().cache("product", String.class, Catalog.options(), loader);

    failure(cache.getAll(keys("k", 1000)), ErrorCode.TOO_LARGE);

    assertThat(batches).hasSizeLessThan(10).containsOnly(1);
  }

  @Test
  void maxMemoryBeyondTheHeapStopsTheStart() {
    assertThat(
            failure(
                Corral.create(
                    TestCluster.vertx(0), cluster.options().setMaxMemory(1024 * Sizes.GB))))
        .hasMessageContainingAll("maxMemory is 1024GB", "-Xmx");
  }

  private Corral start() {
    return start(0, cluster.options());
  }

  private Corral start(int member, CorralOptions options) {
    Corral node =
        cluster.start(
            member, options.getMaxMemory() == null ? options.setMaxMemory(16 * Sizes.MB) : options);
    nodes.add(node);
    return node;
  }

  private CorralCache<String> echo(Corral node, String name, String value) {
    return node.cache(
        name,
        String.class,
        Catalog.options(),
        (key, load) -> {
          loads.incrementAndGet();
          return succeededFuture(value);
        });
  }

  private static CorralCache<String> writingBehind(
      Corral node, Map<String, String> origin, Future<Void> gate) {
    CacheOptions options =
        Catalog.options().setWriter(new WriterOptions().setMode(WriteMode.BEHIND));
    return node.cache(
        "product",
        String.class,
        options,
        (key, load) -> succeededFuture(origin.get(key)),
        writes ->
            gate.onSuccess(
                open -> writes.forEach(write -> origin.put(write.key(), write.value()))));
  }

  /**
   * Returns the calls that were accepted before the first refusal, which must have come at once.
   */
  private static <T> List<Future<T>> untilRefused(String what, IntFunction<Future<T>> call) {
    List<Future<T>> accepted = new ArrayList<>();
    Future<T> next = call.apply(0);
    while (!next.failed() && accepted.size() < 100_000) {
      accepted.add(next);
      next = call.apply(accepted.size());
    }
    assertThat(next.cause()).hasMessageContaining("no room for more " + what);
    return accepted;
  }

  /** No result can reach its caller meanwhile. */
  private static <T> T onOneTurnOfAnEventLoop(Supplier<T> task) {
    Promise<T> done = Promise.promise();
    TestCluster.vertx(0)
        .runOnContext(now -> succeededFuture(task).map(Supplier::get).onComplete(done));
    return result(done.future());
  }

  private static List<String> keys(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }
}
