package io.corral.impl.read;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Codec;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.Source;
import io.corral.WriteMode;
import io.corral.WriterOptions;
import io.corral.impl.codec.Codecs;
import io.corral.impl.coherence.Settings;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Content;
import io.corral.impl.value.Loaded;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.Squeeze;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Reads on a node that has little room for work, under a simulated clock. */
class ShortOfMemoryTest {
  private static final String HUNDRED_KB = "x".repeat(100_000);

  private final SimCluster cluster =
      SimCluster.settled(
          1,
          Catalog.options()
              .setLoadTimeout(Duration.ofSeconds(10))
              .setStaleWhileRevalidate(Duration.ofHours(1)));
  private final World world = cluster.world();
  private final SimOrigin origin = cluster.origin();

  @Test
  void largeValuesAreLoadedAFewAtATimeAndOnlyOnce() {
    SimNode node = joinWith(4 * Sizes.MB);
    List<String> keys = largeKeys(33);
    world.await(node.get(keys.get(0)));

    assertThat(world.await(readAll(node, keys)).succeeded()).isTrue();

    assertThat(origin.loads()).isEqualTo(33);
    assertThat(node.loader().mostRunning()).isBetween(2, 4);
    assertIdle(node);
  }

  @Test
  void loadsThatBringMoreThanWasExpectedAreRepeatedInTurn() {
    SimNode node = joinWith(4 * Sizes.MB);
    List<String> keys = largeKeys(32);

    assertThat(world.await(readAll(node, keys)).succeeded()).isTrue();

    assertThat(keys)
        .allMatch(key -> origin.loads(key) <= 2)
        .anyMatch(key -> origin.loads(key) == 2);
    assertIdle(node);
  }

  @Test
  void valuesFromASlowRedisThatFindNoRoomAreFetchedAgainInTurn() {
    List<String> keys = largeKeys(64);
    world.await(readAll(cluster.node(0), keys));
    SimNode node = joinWith(4 * Sizes.MB);
    node.link().lagEntries(millis(300));

    assertThat(world.await(readAll(node, keys)).succeeded()).isTrue();

    assertThat(origin.loads()).isEqualTo(64);
    assertIdle(node);
  }

  @Test
  void entriesThatWaitForTheArchiveAreCharged() {
    SimCluster forgetful =
        new SimCluster(new World(1), new Settings(seconds(2), 100, 0), 0, Catalog.options());
    forgetful.origin().notes = (key, row) -> Loaded.of(padded());
    SimNode first = forgetful.join(1);
    forgetful.world().run(forgetful.timeToSettle());
    List<String> keys = IntStream.range(0, 64).mapToObj(i -> "k" + i).toList();
    forgetful.world().await(readAll(first, keys));
    IntStream.range(0, 120).forEach(i -> forgetful.world().await(first.invalidate("other" + i)));
    forgetful.setMaxMemory(4 * Sizes.MB);
    SimNode node = forgetful.join(1);
    forgetful.world().run(seconds(3));
    node.link().lagEntries(millis(200));

    Future<?> reads = readAll(node, keys);
    forgetful.world().run(millis(300));

    assertThat(node.budget().used(Use.VALUES)).isBetween(900_000L, 2 * Sizes.MB);
    assertThat(forgetful.world().await(reads).succeeded()).isTrue();
    assertThat(forgetful.origin().loads()).isEqualTo(64);
  }

  @Test
  void invalidationsThatRedisHasMissedAreChargedAndBecomeOneIfTheyDoNotFit() {
    SimNode node = joinWith(16 * Sizes.MB);
    world.await(node.get("k"));
    node.link().set(SimLink.State.REFUSED);

    world.await(node.coherence().invalidate(LongStream.range(100, 10_100).toArray()));
    assertThat(node.coherence().unlogged()).isEqualTo(10_000);
    assertThat(node.budget().used(Use.INVALIDATIONS)).isBetween(1_000_000L, 1_200_000L);

    world.await(node.coherence().invalidate(LongStream.range(20_000, 80_000).toArray()));
    assertThat(node.coherence().unlogged()).isOne();

    node.link().set(SimLink.State.UP);
    assertIdle(node);
    assertThat(world.await(node.get("k")).result().source()).isEqualTo(Source.ORIGIN);
  }

  @Test
  void entryOfALargerNodeThatCouldNeverFitIsRefusedWithoutALoadWhileItIsFresh() {
    origin.notes = (key, row) -> Loaded.of(new Content("a/b", new byte[4_000_000]));
    cluster.node(0).cache().reader().read("k", Query.of(cluster.node(0).loader()), any -> any);
    world.run(seconds(1));
    SimNode node = joinWith(4 * Sizes.MB);

    Future<Answer> read = world.await(node.get("k"));

    assertThat(((CorralException) read.cause()).code()).isEqualTo(ErrorCode.TOO_LARGE);
    assertThat(origin.loads()).isOne();
    assertThat(node.count(CacheEvent.CORRUPT_ENTRY)).isZero();
    assertThat(world.await(node.cache().reader().inspect("k")).result().toString())
        .contains("maxMemory");

    origin.notes = (key, row) -> Loaded.of(padded());
    world.await(node.invalidate(new Invalidation().cache(SimNode.CACHE)));
    assertThat(world.await(node.get("k")).result().source()).isEqualTo(Source.ORIGIN);
    assertIdle(node);
  }

  @Test
  void burstOfLargeValuesIsCompressedOnlyAsFarAsTheLoopCanAfford() {
    SimNode node = joinWith(Sizes.GB);
    List<String> keys = largeKeys(400);
    origin.latency = () -> millis(1);

    world.await(readAll(node, keys));

    assertThat(cluster.redis().entries().values())
        .hasSize(400)
        .anyMatch(entry -> entry.length < 10_000)
        .anyMatch(entry -> entry.length > 100_000);
  }

  @Test
  void batchIsSplitToFit() {
    SimNode node = joinWith(16 * Sizes.MB);
    origin.takesBatches = true;
    List<String> keys = largeKeys(100);

    assertThat(world.await(Future.all(List.copyOf(node.getAll(keys, null).values()))).succeeded())
        .isTrue();

    assertThat(origin.calls()).isGreaterThan(10);
    assertIdle(node);
  }

  @Test
  void valueThatCanNeverFitIsRefusedOnceAndSmallOnesGoOn() {
    SimNode node = joinWith(512 * Sizes.KB);
    String key = largeKeys(1).get(0);

    assertThat(codeOf(world.await(node.get(key)).cause())).isEqualTo(ErrorCode.TOO_LARGE);

    assertThat(origin.loads(key)).isOne();
    assertThat(world.await(node.get("absent")).succeeded()).isTrue();
  }

  @Test
  void smallValuesGoOnAfterALargeOneThoughThereIsNoRoomForAnother() {
    SimNode node = joinWith(4 * Sizes.MB);
    world.await(node.get(largeKeys(1).get(0)));
    Squeeze squeeze = new Squeeze(node.budget(), 100_000, true);

    assertThat(world.await(readAll(node, List.of("a", "b", "c", "d", "e"))).succeeded()).isTrue();

    squeeze.end();
    assertIdle(node);
  }

  @Test
  void missIsRefusedAtOnceWhileHitsStaleValuesAndInvalidationsGoOn() {
    SimNode node = joinWith(4 * Sizes.MB);
    List.of("hot", "soft").forEach(origin::edit);
    world.await(readAll(node, List.of("hot", "soft")));
    new Squeeze(node.budget(), 0, true);

    assertThat(codeOf(node.get("cold").cause())).isEqualTo(ErrorCode.OVERLOADED);
    assertThat(node.get("hot").result().source()).isEqualTo(Source.LOCAL);
    assertThat(
            world
                .await(node.invalidate(new Invalidation().key(SimNode.CACHE, "soft").soft()))
                .succeeded())
        .isTrue();
    assertThat(world.await(node.get("soft")).result().stale()).isTrue();
    assertThat(origin.loads()).isEqualTo(2);
  }

  @Test
  void hitThatDrawsARefreshIsAnsweredWithNoRoomAtAll() {
    SimNode node = cluster.join(Catalog.options().setTtl(Duration.ofSeconds(3)).setJitter(0));
    world.run(seconds(3));
    origin.edit("hot");
    origin.latency = () -> millis(400);
    world.await(node.get("hot"));
    new Squeeze(node.budget(), 0, false);

    for (int step = 0; step < 290; step++) {
      assertThat(node.get("hot").succeeded()).isTrue();
      world.run(millis(10));
    }

    assertThat(node.budget().refusals(Use.READS)).isOne();
  }

  @Test
  void readsOfALoaderThatHangsStayChargedUntilItIsTakenToBeLost() {
    SimNode node = joinWith(4 * Sizes.MB);
    origin.latency = () -> seconds(1000);

    assertThat(codeOf(world.await(node.get("a")).cause())).isEqualTo(ErrorCode.LOAD_TIMEOUT);
    assertThat(node.budget().used(Use.READS)).isPositive();

    world.run(seconds(51));
    assertIdle(node);
  }

  @Test
  void floodThatOverflowsTheWaitForPermitsIsRefusedAtOnceUntilItEnds() {
    SimNode node = cluster.join(Catalog.options().setMaxWaitQueueSize(100));
    world.run(seconds(3));
    origin.edit("shared");
    cluster.get(0, "shared");
    origin.latency = () -> seconds(5);
    world.await(
        Future.join(
            IntStream.range(0, 200).mapToObj(i -> node.get("few" + i)).toList().subList(199, 200)));
    assertThat(world.await(node.get("shared")).result().source()).isEqualTo(Source.REDIS);

    IntStream.range(0, 5000).forEach(i -> node.get("many" + i));
    world.run(millis(100));

    assertThat(node.get("next").cause()).hasMessageContaining("maxWaitQueueSize");
    world.run(millis(4500));
    assertThat(node.get("later").isComplete()).isFalse();
  }

  @Test
  void floodOfQuickLoadsKeepsAShortQueueThatCallersWhoTryAgainDoNotProlong() {
    SimNode node = joinWith(100 * Sizes.MB);
    origin.latency = () -> millis(3);
    for (int step = 0; step < 40; step++) {
      refusedOf(node, "flood" + step, 1000);
      world.run(millis(10));
    }
    world.run(seconds(1));

    assertThat(refusedOf(node, "soon", 1000)).isBetween(480L, 500L);
    assertThat(node.getAll(List.of("a", "b"), null).values()).noneMatch(Future::failed);
    for (int step = 0; step < 3; step++) {
      world.run(millis(300));
      refusedOf(node, "again" + step, 1000);
    }
    world.run(millis(300));
    assertThat(refusedOf(node, "later", 1000)).isZero();
  }

  @Test
  void floodOfSlowLoadsKeepsItsWholeQueue() {
    SimNode node = joinWith(100 * Sizes.MB);
    origin.latency = () -> millis(20);
    assertThat(refusedOf(node, "flood", 10_000)).isPositive();
    world.run(seconds(1));
    assertThat(refusedOf(node, "more", 10_000)).isPositive();
    world.run(seconds(1));

    assertThat(refusedOf(node, "soon", 1000)).isZero();
  }

  @Test
  void readAfterAnOverloadDoesNotWaitForItsBacklog() {
    SimNode node =
        cluster.join(
            Catalog.options()
                .setLoadTimeout(Duration.ofSeconds(10))
                .setMaxConcurrentLoads(1)
                .setMaxWaitQueueSize(90));
    world.run(seconds(3));
    origin.latency = () -> millis(100);
    List<Future<Answer>> flood = IntStream.range(0, 100).mapToObj(i -> node.get("k" + i)).toList();
    world.run(seconds(2));

    Future<Answer> later = node.get("later");
    world.run(millis(250));

    assertThat(later.succeeded()).isTrue();
    world.run(seconds(8));
    assertThat(flood).filteredOn(Future::succeeded).hasSize(91);
  }

  @Test
  void slowLoadAfterALargeValueHoldsUpNoOthers() {
    SimNode node = joinWith(Sizes.MB + Sizes.MB / 8);
    world.await(node.get(largeKeys(1).get(0)));
    origin.latency = () -> seconds(9);
    node.get("slow");
    world.run(millis(50));
    origin.latency = () -> millis(1);

    Future<?> others = readAll(node, IntStream.range(0, 20).mapToObj(i -> "tiny" + i).toList());
    world.run(seconds(1));

    assertThat(others.succeeded()).isTrue();
  }

  @Test
  void queueDrainsThoughThereIsNoRoomForAWholeBatch() {
    cluster.setMaxMemory(Sizes.MB);
    SimNode node =
        cluster.join(Catalog.options().setWriter(new WriterOptions().setMode(WriteMode.BEHIND)));
    world.run(seconds(3));

    List<Future<Integer>> puts = IntStream.range(0, 100).mapToObj(i -> node.put("k" + i)).toList();
    assertThat(world.await(Future.all(puts)).succeeded()).isTrue();
    new Squeeze(node.budget(), 0, true);
    world.run(seconds(5));

    assertThat(IntStream.range(0, 100).map(i -> origin.version("k" + i)))
        .allMatch(version -> version > 0);
  }

  private static long refusedOf(SimNode node, String prefix, int keys) {
    return IntStream.range(0, keys).filter(i -> node.get(prefix + "-" + i).failed()).count();
  }

  private SimNode joinWith(long maxMemory) {
    cluster.node(0).stop();
    cluster.setMaxMemory(maxMemory);
    SimNode node = cluster.join(1);
    world.run(seconds(3));
    return node;
  }

  private List<String> largeKeys(int count) {
    origin.notes = (key, row) -> Loaded.of(row == null ? null : padded());
    List<String> keys = IntStream.range(0, count).mapToObj(i -> "k" + i).toList();
    keys.forEach(origin::edit);
    return keys;
  }

  private static Content padded() {
    return Codecs.encode(Codec.json(Padded.class), new Padded(HUNDRED_KB + "=1"));
  }

  private record Padded(String text) {}

  private static Future<?> readAll(SimNode node, List<String> keys) {
    return Future.all(keys.stream().map(node::get).toList());
  }

  private static ErrorCode codeOf(Throwable failure) {
    return ((CorralException) failure).code();
  }

  private void assertIdle(SimNode node) {
    world.run(seconds(5));
    assertThat(node.leftovers()).isEmpty();
  }
}
