package io.corral.impl.coherence;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Source;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.tier.PeerTier;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimRedis;
import io.corral.sim.SimSetup;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What each event costs three listed members that have no option set, under a simulated clock. */
class DefaultsTest {
  private static final SimSetup DEFAULTS = setup(seconds(2), seconds(40), true);
  private static final List<String> KEYS = IntStream.range(0, 10).mapToObj(i -> "k" + i).toList();

  private final World world = new World(1);
  private final SimCluster cluster = new SimCluster(world, DEFAULTS, Catalog.options(), true);

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void firstInvalidationIsConfirmedSoonAfterTheLastNodeIsReady(int nodes) {
    IntStream.range(0, nodes).forEach(node -> world.await(cluster.join(1).ready()));

    assertThat(timeToConfirm(cluster.node(0))).isLessThan(seconds(3));
  }

  @Test
  void soItIsWhenTheMembersNameHadNoAddressAtFirst() {
    cluster.nameMembers(-7L);
    world.await(cluster.join(1).ready());
    cluster.nameMembers(1L, 2L);
    world.await(cluster.join(1).ready());

    assertThat(timeToConfirm(cluster.node(0))).isLessThan(seconds(3));
    world.run(seconds(40));
    assertThat(cluster.node(0).coherence().outlook().noRide()).isNull();
  }

  @Test
  void soItIsForANodeWithNoCluster() {
    SimNode node = cluster.join(setup(seconds(2), 0, true), 1);
    world.await(node.ready());

    assertThat(timeToConfirm(node)).isLessThan(seconds(3));
    assertThat(node.coherence().outlook().noRide()).contains("no cluster");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void oneOfThreeMembersWaitsForARideUnlessItCanSeeThatTheOthersAreNotThere(boolean sees) {
    cluster.listMembers(3, sees);
    SimNode node = cluster.join(1);
    world.await(node.ready());

    if (!sees) {
      assertThat(world.await(node.invalidate("k0")).cause())
          .hasMessageContaining("without Redis for 3");
      world.run(seconds(30));
    }

    assertThat(timeToConfirm(node)).isLessThan(seconds(3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void outageOfTwentySecondsLoadsNothingAgain(boolean comesBackEmpty) {
    runForAMinute();
    SimRedis redis = cluster.redis();
    if (comesBackEmpty) {
      redis.kill();
      world.after(seconds(20), () -> redis.startFrom(SimRedis.Snapshot.EMPTY));
    } else {
      setLinks(SimLink.State.SILENT);
      world.after(seconds(20), () -> setLinks(SimLink.State.UP));
    }

    assertThatAllStayWarmFor(seconds(30));

    assertThat(timeToConfirm(cluster.node(0))).isLessThan(millis(10));
  }

  @Test
  void keyThatOnlyAPeerHoldsIsNotLoadedAgainInAnOutageOrAfterIt() {
    runForAMinute();
    List<String> keys = IntStream.range(0, 1200).mapToObj(i -> "own" + i).toList();
    keys.forEach(cluster.origin()::edit);
    keys.forEach(key -> world.await(cluster.node(0).get(key)));
    long loads = loads();

    cluster.redis().kill();
    for (int i = 0; i < 600; i++) {
      if (i == 400) {
        cluster.redis().startFrom(SimRedis.Snapshot.EMPTY);
      }
      assertThat(world.await(cluster.node(1).get(keys.get(i))).result().source())
          .as("read %d", i)
          .isEqualTo(Source.PEER);
      // Closely, while one node after another enters the new epoch.
      world.run(millis(i > 435 && i < 500 ? 5 : 50));
    }
    cluster.node(2).getAll(keys.subList(600, 1200), null).values().forEach(world::await);

    assertThat(loads()).isEqualTo(loads);
    SimNode newcomer = cluster.join(1);
    world.await(newcomer.ready());
    assertThat(world.await(newcomer.get("own700")).result().source()).isEqualTo(Source.REDIS);
  }

  @Test
  void peersAreAskedOnlyWhileTheyMayHoldWhatRedisLacks() {
    runForAMinute();
    List<Object> asked = new ArrayList<>();
    cluster
        .bus()
        .filters()
        .add((from, to, message) -> message instanceof PeerTier.Wanted && !asked.add(message));

    world.await(cluster.node(0).get("before"));
    assertThat(asked).isEmpty();
    cluster.redis().flush();
    world.run(seconds(5));
    world.await(cluster.node(0).get("soon after"));
    assertThat(asked).hasSize(2);
    world.run(Catalog.options().getTtl().toNanos());
    world.await(cluster.node(0).get("a ttl later"));

    assertThat(asked).hasSize(2);
  }

  private long loads() {
    return cluster.nodes().stream().mapToLong(node -> node.count(CacheEvent.KEY_LOADED)).sum();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void addressThatMovesCostsSecondsAndNoLoad(boolean toAnEmptyServer) {
    runForAMinute();
    cluster.promote(toAnEmptyServer ? SimRedis.Snapshot.EMPTY : cluster.redis().snapshot());
    assertThatAllStayWarmFor(seconds(1.5));

    Future<Void> confirmed = cluster.node(0).invalidate("other");
    assertThatAllStayWarmFor(seconds(5));

    assertThat(confirmed.succeeded()).isTrue();
  }

  @Test
  void nodeThatStaysOnTheOldPrimaryIsWaitedOutAndThenHasNoLease() {
    runForAMinute();
    cluster.node(2).link().misdirect(cluster.redis(), seconds(1000), 1);

    cluster.promote(cluster.redis().snapshot());
    world.run(seconds(22));

    assertThat(timeToConfirm(cluster.node(0))).isLessThan(seconds(3));
    world.run(seconds(100));
    assertThat(cluster.node(0).hit("k1")).isNotNull();
    assertThat(cluster.node(2).isLeased()).isFalse();
    assertThat(cluster.node(2).coherence().trouble()).contains("has been replaced");
    assertThat(world.await(cluster.node(2).invalidate("k0")).failed()).isTrue();
  }

  @Test
  void addressThatGoesBackForGoodGetsANewLog() {
    runForAMinute();
    SimRedis first = cluster.redis();
    cluster.promote(first.snapshot());
    world.run(seconds(10));

    cluster.moveAddressTo(first);
    world.run(seconds(26));

    assertThat(timeToConfirm(cluster.node(0))).isLessThan(seconds(3));
  }

  @Test
  void membersThatAreAllKilledAndStartedAgainConfirmWithinSeconds() {
    runForAMinute();
    cluster.nodes().forEach(node -> node.loop().crash());

    IntStream.range(0, 3).forEach(node -> world.await(cluster.join(1).ready()));

    assertThat(timeToConfirm(cluster.node(3))).isLessThan(seconds(3));
  }

  @Test
  void killedMemberKeepsTheOthersFromRidingOnlyUntilItIsBack() {
    runForAMinute();
    cluster.node(2).loop().crash();
    world.run(seconds(3));
    assertThat(cluster.node(0).coherence().outlook().noRide()).contains("does not answer");

    cluster.join(1);
    world.run(seconds(1));
    cluster.redis().kill();
    world.run(seconds(20));

    assertThat(cluster.alive()).allMatch(SimNode::isLeased);
  }

  @Test
  void nodeThatJoinsAFullLogFromAfarIsReadyOnlyOnceItCanServeOldEntries() {
    runForAMinute();
    for (long from = 100; from < 300_000; from += 100_000) {
      world.await(
          cluster
              .node(0)
              .coherence()
              .invalidate(LongStream.range(from, from + 100_000).map(Scopes::mix).toArray()));
    }
    SimNode distant = cluster.join(1);
    distant.link().lagSyncs(millis(25), millis(25));
    world.run(seconds(6));
    assertThat(distant.coherence().trouble()).contains("records to go");

    world.await(distant.ready());

    assertThat(cluster.get(3, "k1").source()).isEqualTo(Source.REDIS);
  }

  @Test
  void newSettingsHoldAMinuteAfterTheLastOldNodeHasGone() {
    runForAMinute();
    for (int old = 0; old < 3; old++) {
      world.await(cluster.node(old).stop());
      world.await(cluster.join(setup(seconds(5), seconds(50), false), 1).ready());
      assertThat(timeToConfirm(cluster.node(3))).isLessThan(seconds(1));
    }
    SimNode node = cluster.node(3);
    assertThat(node.coherence().view().leaseUntil() - node.loop().now()).isLessThan(seconds(2));

    world.run(seconds(61));

    assertThat(node.coherence().view().leaseUntil() - node.loop().now()).isGreaterThan(seconds(4));
    assertThat(node.coherence().outlook().ride()).isGreaterThan(seconds(49));
    assertThat(cluster.get(3, "k1").source()).isEqualTo(Source.REDIS);
  }

  @Test
  void nodeWithNoClusterKeepsTheOthersFromRidingAndTheySayWhy() {
    runForAMinute();
    SimNode job = cluster.join(setup(seconds(2), 0, true), 1);
    world.await(job.ready().compose(ready -> job.stop()));

    world.run(seconds(120));

    assertThat(cluster.node(0).coherence().outlook().ride()).isZero();
    assertThat(cluster.node(0).coherence().outlook().noRide())
        .contains("outside the cluster", "8d");
  }

  private static SimSetup setup(long lease, long ride, boolean byDefault) {
    return new SimSetup(new Settings(lease, 250_000, ride, byDefault), Overlap.OF_AN_ADDRESS);
  }

  private void runForAMinute() {
    IntStream.range(0, 3).forEach(node -> cluster.join(1));
    world.run(seconds(60));
    KEYS.forEach(cluster.origin()::edit);
    KEYS.forEach(key -> IntStream.range(0, 3).forEach(node -> cluster.get(node, key)));
  }

  private void setLinks(SimLink.State state) {
    cluster.nodes().forEach(node -> node.link().set(state));
  }

  private void assertThatAllStayWarmFor(long duration) {
    for (long end = world.now() + duration; world.now() < end; world.run(millis(50))) {
      assertThat(cluster.nodes())
          .allMatch(node -> KEYS.stream().allMatch(key -> node.hit(key) != null));
    }
  }

  private long timeToConfirm(SimNode writer) {
    long start = world.now();
    assertThat(world.await(writer.invalidate("k0")).cause()).isNull();
    return world.now() - start;
  }
}
