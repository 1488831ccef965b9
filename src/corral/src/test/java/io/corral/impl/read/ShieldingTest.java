package io.corral.impl.read;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Invalidation;
import io.corral.Source;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Loaded;
import io.corral.sim.SimCluster;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches, hot keys, replica lag and warming, under a simulated clock. */
class ShieldingTest {
  private SimCluster cluster;
  private World world;
  private SimOrigin origin;

  @Test
  void overlappingBatchesCostOneCallANodeAndOneLoadAKey() {
    start(Catalog.options());
    origin.takesBatches = true;
    origin.latency = () -> millis(100);

    List<Future<Answer>> reads = new ArrayList<>();
    IntStream.range(0, 3)
        .forEach(
            node -> reads.addAll(cluster.node(node).getAll(keys(20 * node, 100), null).values()));

    assertThat(world.await(Future.all(reads)).succeeded()).isTrue();
    assertThat(keys(0, 140)).allMatch(key -> origin.loads(key) == 1);
    assertThat(origin.calls()).isLessThanOrEqualTo(3);
  }

  @Test
  void batchThatExpiredTogetherIsRefreshedTogether() {
    start(
        Catalog.options()
            .setTtl(Duration.ofSeconds(1))
            .setStaleWhileRevalidate(Duration.ofMinutes(1)));
    origin.takesBatches = true;
    keys(0, 50).forEach(origin::edit);
    cluster.node(0).getAll(keys(0, 50), null);
    world.run(seconds(2));

    cluster.node(0).getAll(keys(0, 50), null);
    world.run(millis(100));

    assertThat(origin.loads()).isEqualTo(100);
    assertThat(origin.calls()).isEqualTo(2);
  }

  @Test
  void keyThatIsInvalidatedWithoutPauseIsLoadedOnceAnIntervalAndStarvesNobody() {
    start(Catalog.options().setMinReloadInterval(Duration.ofMillis(500)).setMaxConcurrentLoads(1));
    origin.latency = () -> millis(20);
    List<Long> waits = new ArrayList<>();
    List<Long> otherWaits = new ArrayList<>();
    int[] confirmed = {0};

    for (int step = 0; step < 4000; step++) {
      int version = origin.edit("hot");
      cluster
          .node(step % 3)
          .invalidate("hot")
          .onSuccess(done -> confirmed[0] = Math.max(confirmed[0], version));
      long start = world.now();
      int least = confirmed[0];
      cluster
          .node((step + 1) % 3)
          .get("hot")
          .onSuccess(
              answer -> {
                assertThat(SimOrigin.versionOf(answer)).isGreaterThanOrEqualTo(least);
                waits.add(world.now() - start);
              });
      if (step % 50 == 0) {
        cluster
            .node(step % 3)
            .get("other" + step)
            .onSuccess(answer -> otherWaits.add(world.now() - start));
      }
      world.run(millis(5));
    }
    world.run(seconds(2));

    List<Long> loads = origin.loadTimes("hot");
    assertThat(IntStream.range(1, loads.size()).mapToLong(i -> loads.get(i) - loads.get(i - 1)))
        .hasSizeGreaterThan(30)
        .allMatch(gap -> gap >= millis(500));
    assertThat(waits).hasSize(4000).allMatch(wait -> wait < millis(1200));
    assertThat(otherWaits).hasSize(80).allMatch(wait -> wait < millis(70));
  }

  @Test
  void nobodyWaitsAfterAValueThatWasNotToBeStored() {
    start(Catalog.options().setMinReloadInterval(Duration.ofSeconds(10)));
    origin.notes = (key, row) -> new Loaded(row, List.of(), null, true, null);
    long start = world.now();

    for (int node : List.of(0, 0, 1)) {
      cluster.get(node, "k");
      world.run(millis(10));
    }

    assertThat(world.now() - start).isLessThan(millis(200));
  }

  @Test
  void withoutRedisTheIntervalHoldsOnEachNode() {
    start(Catalog.options().setMinReloadInterval(Duration.ofSeconds(1)));
    cluster.redis().kill();
    world.run(seconds(3));

    cluster.get(0, "k");
    cluster.get(0, "k");

    assertThat(origin.loadTimes("k").get(1) - origin.loadTimes("k").get(0))
        .isGreaterThanOrEqualTo(seconds(1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void valueLoadedWithinTheReplicasLagLivesOnlyUntilThatIsOver(boolean byTag) {
    start(
        Catalog.options()
            .setReplicaLag(Duration.ofSeconds(3))
            .setStaleWhileRevalidate(Duration.ofHours(1)));
    Stream.of("k", "j").forEach(origin::edit);
    world.await(
        cluster
            .node(0)
            .invalidate(
                byTag
                    ? new Invalidation().tag(SimOrigin.tagOf("k"))
                    : new Invalidation().key(SimNode.CACHE, "k")));
    world.run(seconds(1));

    assertThat(cluster.get(1, "k").copy().stored().lifetime()).isBetween(seconds(1.9), seconds(2));
    assertThat(cluster.get(1, "j").copy().stored().lifetime()).isGreaterThan(seconds(2000));
    world.run(seconds(2));

    Answer later = cluster.get(1, "k");
    assertThat(later.source()).as("no stale window follows").isEqualTo(Source.ORIGIN);
    assertThat(later.copy().stored().lifetime()).isGreaterThan(seconds(2000));
  }

  @Test
  void warmingFillsTheClusterBehindLiveReadsWithItsExpiriesSpread() {
    start(Catalog.options().setJitter(0).setMaxConcurrentLoads(4).setMaxWaitQueueSize(10));
    keys(0, 1000).forEach(origin::edit);
    origin.latency = () -> millis(50);
    cluster.get(1, "k7");

    Future<Void> warmed = cluster.node(0).warm(keys(0, 1000));
    world.run(seconds(1));
    long start = world.now();
    world.await(Future.all(cluster.node(0).get("live1"), cluster.node(0).get("live2")));
    assertThat(world.now() - start).isLessThan(millis(70));

    assertThat(world.await(warmed).succeeded()).isTrue();
    assertThat(cluster.node(0).loader().mostRunning()).isEqualTo(4);
    List<Long> lifetimes =
        keys(0, 1000).stream()
            .map(key -> cluster.get(2, key).copy().stored().lifetime())
            .sorted()
            .toList();
    assertThat(keys(0, 1000)).allMatch(key -> origin.loads(key) == 1);
    assertThat(lifetimes.get(250)).isBetween(seconds(1400), seconds(1750));
    assertThat(lifetimes.get(750)).isBetween(seconds(2750), seconds(3100));
  }

  @Test
  void warmingStartsNothingWhileLiveReadsWaitAndReportsFailuresAtItsEnd() {
    start(Catalog.options().setMaxConcurrentLoads(2));
    origin.latency = () -> millis(100);
    IntStream.range(0, 20).forEach(i -> cluster.node(0).get("live" + i));
    world.run(millis(20));

    Future<Void> warmed = cluster.node(0).warm(keys(0, 5));
    world.run(millis(850));
    assertThat(origin.loads("k0")).isZero();
    origin.failures = 1;

    assertThat(world.await(warmed).cause()).hasMessageStartingWith("5 of 5 keys were not warmed");
  }

  private void start(CacheOptions options) {
    cluster = SimCluster.settled(3, options);
    world = cluster.world();
    origin = cluster.origin();
  }

  private static List<String> keys(int from, int count) {
    return IntStream.range(from, from + count).mapToObj(i -> "k" + i).toList();
  }
}
