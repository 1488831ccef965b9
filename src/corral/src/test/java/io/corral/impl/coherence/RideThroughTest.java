package io.corral.impl.coherence;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Consistency;
import io.corral.Invalidation;
import io.corral.Source;
import io.corral.impl.value.Answer;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.SimRedis;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each fault costs, under a simulated clock. */
class RideThroughTest {
  private static final Settings RIDING = new Settings(seconds(2), 250_000, seconds(60));
  private static final List<String> KEYS = IntStream.range(0, 10).mapToObj(i -> "k" + i).toList();

  private SimCluster cluster;
  private World world;

  enum Fault {
    DEAD_FOR_30_SECONDS,
    FLUSHED,
    FAILED_OVER;

    void inject(SimCluster cluster) {
      SimRedis redis = cluster.redis();
      SimRedis.Snapshot snapshot = redis.snapshot();
      switch (this) {
        case DEAD_FOR_30_SECONDS -> {
          redis.kill();
          cluster.world().after(seconds(30), () -> redis.startFrom(snapshot));
        }
        case FLUSHED -> redis.flush();
        case FAILED_OVER -> {
          redis.kill();
          cluster.world().after(seconds(8), () -> cluster.promote(snapshot));
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void ridingNodesReloadNothingAndStillAnswerMisses(Fault fault) {
    start(2, RIDING, seconds(15), Catalog.options());

    fault.inject(cluster);
    for (int step = 0; step < 700; step++) {
      assertThat(cluster.nodes())
          .allMatch(node -> KEYS.stream().allMatch(key -> node.hit(key) != null));
      assertThat(cluster.get(step % 2, "miss" + step).source()).isEqualTo(Source.ORIGIN);
      world.run(millis(100));
    }

    assertThat(KEYS).allMatch(key -> cluster.origin().loads(key) == 1);
    assertThat(timeToConfirm(cluster.node(0))).isLessThan(millis(10));
  }

  @ParameterizedTest
  @EnumSource(names = {"DEAD_FOR_30_SECONDS", "FAILED_OVER"})
  void withoutRideThroughTheOriginStaysUnderItsLimit(Fault fault) {
    start(3, SimCluster.DEFAULTS, seconds(15), Catalog.options().setMaxConcurrentLoads(2));
    cluster.origin().latency = () -> millis(40);
    List<Future<Answer>> reads = new ArrayList<>();

    fault.inject(cluster);
    for (int step = 0; step < 600; step++) {
      cluster.nodes().forEach(node -> KEYS.forEach(key -> reads.add(node.get(key))));
      world.run(millis(100));
    }

    assertThat(reads).allMatch(Future::succeeded);
    assertThat(cluster.nodes()).allMatch(node -> node.loader().mostRunning() == 2);
  }

  @Test
  void flushIsWarmEvenWithAnOverlapAndWithoutRideThrough() {
    start(3, SimCluster.DEFAULTS, seconds(15), Catalog.options());

    cluster.redis().flush();
    world.run(seconds(10));

    assertThat(cluster.nodes()).allMatch(node -> node.hit("k0") != null);
  }

  @Test
  void entriesOfTheOldEpochStillServeANodeThatCameThroughWarm() {
    start(2, RIDING, 0, Catalog.options());
    cluster.origin().edit("only in Redis");
    cluster.get(0, "only in Redis");

    Fault.DEAD_FOR_30_SECONDS.inject(cluster);
    world.run(seconds(35));

    assertThat(cluster.get(1, "only in Redis").source()).isEqualTo(Source.REDIS);
  }

  @Test
  void rideEndsAtItsLimitOrWhenAPeerFallsSilent() {
    start(3, RIDING, 0, Catalog.options());
    cluster.redis().kill();
    world.run(seconds(59));
    assertThat(cluster.nodes()).allMatch(node -> node.coherence().isRiding());
    world.run(seconds(1));
    assertThat(cluster.nodes()).noneMatch(SimNode::isLeased);

    start(3, RIDING, 0, Catalog.options());
    cluster.redis().kill();
    world.run(seconds(10));
    cluster.node(2).loop().freeze();
    world.run(seconds(2));
    assertThat(cluster.nodes()).noneMatch(SimNode::isLeased);
  }

  @Test
  void valueFromBeforeASoftInvalidationThatRedisMissedEntersNoTier() {
    start(2, RIDING, 0, Catalog.options());
    cluster.redis().kill();
    world.run(seconds(3));
    cluster.origin().edit("late");
    cluster.origin().latency = () -> World.millis(500);
    cluster.node(1).get("late");
    world.run(World.millis(100));

    int version = cluster.origin().edit("late");
    cluster.node(0).invalidate(new Invalidation().key(SimNode.CACHE, "late").soft());
    world.run(World.millis(450));

    assertThat(SimOrigin.versionOf(cluster.get(0, "late"))).isEqualTo(version);
    assertThat(SimOrigin.versionOf(cluster.get(1, "late"))).isEqualTo(version);
  }

  @Test
  void nodeThatAloneHasLostRedisRidesAndHearsInvalidations() {
    start(3, RIDING, 0, Catalog.options());
    cluster.node(2).link().set(SimLink.State.SILENT);
    world.run(seconds(10));

    assertThat(timeToConfirm(cluster.node(0))).isLessThan(millis(10));

    assertThat(cluster.node(2).hit("k0")).isNull();
    assertThat(cluster.node(2).hit("k1")).isNotNull();
  }

  @Test
  void firstBootLeavesInvalidationsAppliedButUnconfirmedForARide() {
    world = new World(1);
    cluster = new SimCluster(world, RIDING, 0, Catalog.options());
    SimNode node = cluster.join(1);
    world.await(node.ready());
    cluster.get(0, "k0");

    assertThat(world.await(node.invalidate("k0")).cause()).hasMessageContaining("not confirmed");
    assertThat(node.hit("k0")).isNull();
    world.run(seconds(50));
    assertThat(timeToConfirm(node)).isLessThan(millis(10));
  }

  @Test
  void confirmationsThatPileUpAreMergedAndSurviveTheirEpoch() {
    world = new World(1);
    cluster = new SimCluster(world, RIDING, 0, Catalog.options());
    List<SimNode> nodes = List.of(cluster.join(1), cluster.join(1));
    world.run(seconds(1));
    for (int i = 0; i < 10_100; i++) {
      nodes.get(0).invalidate("other");
      world.run(millis(4.1));
    }
    cluster.get(1, "k1");

    cluster.redis().flush();
    world.run(seconds(2));

    assertThat(nodes.get(1).hit("k1")).as("ended by the record that stands for all").isNull();
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 60})
  void frozenNodeDelaysAnInvalidationByOneLeaseOnce(long rideSeconds) {
    start(3, new Settings(seconds(2), 1000, seconds((double) rideSeconds)), 0, Catalog.options());

    cluster.node(2).loop().freeze();

    assertThat(timeToConfirm(cluster.node(0))).isLessThan(seconds(2.1));
    assertThat(timeToConfirm(cluster.node(1))).isLessThan(millis(10));
  }

  @Test
  void killedLeaderCostsOneMoreLoad() {
    for (int key = 0; key < 12; key++) {
      start(4, SimCluster.DEFAULTS, 0, Catalog.options());
      String cold = "cold" + key;
      cluster.origin().latency = () -> seconds(5);
      cluster.node(0).get(cold);
      world.run(millis(100));
      List<Future<Answer>> followers =
          Stream.of(1, 2, 3).map(node -> cluster.node(node).get(cold)).toList();
      world.run(millis(300) * key);

      cluster.node(0).loop().crash();

      assertThat(world.await(Future.all(followers)).succeeded()).isTrue();
      assertThat(cluster.origin().loads(cold)).isEqualTo(2);
    }
  }

  @Test
  void leaderThatLeavesHandsItsFlightOverAtOnce() {
    start(3, SimCluster.DEFAULTS, 0, Catalog.options());
    cluster.origin().latency = () -> seconds(5);
    cluster.node(0).get("cold");
    world.run(millis(100));
    List<Future<Answer>> followers =
        List.of(cluster.node(1).get("cold"), cluster.node(2).get("cold"));
    world.run(millis(100));

    cluster.node(0).stop();
    world.run(millis(20));

    assertThat(cluster.origin().loads("cold")).isEqualTo(2);
    assertThat(world.await(Future.all(followers)).succeeded()).isTrue();
    assertThat(cluster.origin().loads("cold")).isEqualTo(2);
  }

  @Test
  void eventualCacheServesWithoutALeaseUntilItHearsOfAnInvalidation() {
    start(2, SimCluster.DEFAULTS, 0, Catalog.options().setConsistency(Consistency.EVENTUAL));
    cluster.redis().kill();
    world.run(seconds(30));
    assertThat(cluster.node(1).isLeased()).isFalse();
    assertThat(cluster.get(1, "k0").source()).isEqualTo(Source.LOCAL);

    cluster.origin().edit("k0");
    assertThat(world.await(cluster.node(0).invalidate("k0")).failed()).isTrue();
    world.run(millis(10));

    assertThat(SimOrigin.versionOf(cluster.get(1, "k0"))).isEqualTo(2);
    cluster.node(1).leave();
    assertThat(cluster.get(1, "k1").source()).isEqualTo(Source.ORIGIN);
  }

  private void start(int nodes, Settings settings, long overlap, CacheOptions options) {
    cluster = SimCluster.settled(nodes, settings, overlap, options);
    world = cluster.world();
    KEYS.forEach(cluster.origin()::edit);
    KEYS.forEach(key -> IntStream.range(0, nodes).forEach(node -> cluster.get(node, key)));
  }

  private long timeToConfirm(SimNode writer) {
    long start = world.now();
    assertThat(world.await(writer.invalidate("k0")).succeeded()).isTrue();
    return world.now() - start;
  }
}
