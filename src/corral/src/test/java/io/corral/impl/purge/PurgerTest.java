package io.corral.impl.purge;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Invalidation;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Settings;
import io.corral.sim.SimCluster;
import io.corral.sim.SimEdge;
import io.corral.sim.SimNode;
import io.corral.sim.World;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Rule 22, on the simulated cluster. */
class PurgerTest {
  private static final long KEY = Scopes.ofKey(SimNode.CACHE, "k");

  private final SimCluster cluster =
      SimCluster.settled(
          3, new Settings(World.seconds(2), 250_000, World.seconds(10)), 0, Catalog.options());
  private final World world = cluster.world();
  private final SimEdge edge = new SimEdge(cluster);

  @BeforeEach
  void start() {
    edge.attach();
    world.run(World.seconds(2));
    assertThat(edge.purges())
        .extracting(SimEdge.Purge::scopes)
        .containsExactly(List.of(Scopes.ALL));
    edge.purges().clear();
  }

  @Test
  void oneNodePurgesAtOnceASecondLaterAndAfterTheSlowestResponse() {
    world.await(other().invalidate("k"));
    long confirmed = world.now();
    world.run(World.seconds(10));

    assertThat(edge.purges()).allMatch(purge -> purge.scopes().equals(List.of(KEY)));
    assertThat(edge.purges())
        .extracting(purge -> (purge.at() - confirmed) / World.millis(200))
        .containsExactly(0L, 5L, 20L);
  }

  @Test
  void lastPurgeWaitsForASlowerCacheThatIsDeclaredLater() {
    edge.lastPurge = World.seconds(8);
    world.await(other().invalidate("k"));
    long confirmed = world.now();
    world.run(World.seconds(10));

    assertThat(edge.purges())
        .extracting(purge -> (purge.at() - confirmed) / World.millis(200))
        .containsExactly(0L, 5L, 40L);
  }

  @Test
  void firstPurgeWaitsForANodeThatMayStillServeTheOldValue() {
    SimNode purging = edge.purging();
    other().loop().freeze();
    Future<Void> invalidation = purging.invalidate("k");
    world.run(World.seconds(1.5));
    assertThat(edge.purges()).isEmpty();

    world.await(invalidation);
    world.run(World.millis(300));
    assertThat(edge.purges()).hasSize(1);
  }

  @Test
  void purgeSurvivesItsNodeAndAnEdgeThatIsDown() {
    edge.down = true;
    SimNode purging = edge.purging();
    world.await(purging.invalidate("k"));
    purging.loop().crash();
    world.run(World.seconds(600));

    edge.down = false;
    world.run(World.seconds(5.1));
    assertThat(edge.purges()).extracting(SimEdge.Purge::scopes).containsExactly(List.of(KEY));
  }

  @Test
  void warmNodesFlushNothingWhenRedisLosesItsData() {
    world.run(World.seconds(10));
    cluster.redis().flush();
    world.await(other().invalidate("k"));
    world.run(World.seconds(10));

    assertThat(edge.purges()).isNotEmpty().allMatch(purge -> purge.scopes().equals(List.of(KEY)));
  }

  @Test
  void invalidationThatCannotBeLoggedGetsOnePurgeInCaseItHelps() {
    cluster.redis().kill();
    world.await(other().invalidate("k"));
    world.run(World.seconds(1));

    assertThat(edge.purges()).extracting(SimEdge.Purge::scopes).containsExactly(List.of(KEY));
  }

  @Test
  void edgeThatCannotKeepUpIsFlushedWithinItsRate() {
    edge.interval = World.seconds(12);
    List<String> keys = IntStream.range(0, 5000).mapToObj(i -> "k" + i).toList();
    other().invalidate(new Invalidation().keys(SimNode.CACHE, keys));
    world.run(World.seconds(300));

    assertThat(edge.purges())
        .extracting(purge -> purge.scopes().size())
        .containsExactly(100, 100, 100, 100, 100, 1);
  }

  @Test
  void atFiveCallsAMinuteEveryEditIsPurgedWithinFifteenSecondsAndFewCallsAreRefused() {
    edge.refill = World.seconds(12);
    Map<Long, Long> edits = editEvery(World.seconds(1), 1, World.seconds(900));
    world.run(World.seconds(60));

    edits.forEach(
        (scope, at) -> {
          List<Long> times = timesOf(scope);
          assertThat(times.get(0) - at).isLessThan(World.seconds(15));
          assertThat(times.get(times.size() - 1) - at).isGreaterThan(SimEdge.LAST_PURGE);
        });
    assertThat(timesOf(Scopes.ALL)).isEmpty();
    assertThat(edge.refused).isBetween(1, edge.purges().size() / 5);
  }

  @Test
  void edgeThatWasAtItsLimitIsPurgedAtOnceAgainAfterAQuietWhile() {
    edge.refill = World.seconds(12);
    editEvery(World.seconds(1), 1, World.seconds(60));
    world.run(World.seconds(300));
    edge.purges().clear();

    oneNodePurgesAtOnceASecondLaterAndAfterTheSlowestResponse();
  }

  @Test
  void limitThatCountsByTheSecondIsNotTakenForALowOne() {
    edge.refill = World.millis(200);
    Map<Long, Long> edits = editEvery(World.millis(50), 1, World.seconds(30));
    world.run(World.seconds(2));

    assertThat(edge.refused).isPositive();
    edits.forEach(
        (scope, at) -> assertThat(timesOf(scope).get(0) - at).isLessThan(World.seconds(1)));
  }

  @Test
  void repeatsThatFirstPurgesLeaveNoRoomForEndInAFlush() {
    edge.interval = World.seconds(12);
    editEvery(World.seconds(1), 8, World.seconds(300));

    assertThat(timesOf(Scopes.ALL)).isNotEmpty();
  }

  /** Invalidates new keys, and returns when each one's scope was. */
  private Map<Long, Long> editEvery(long gap, int keys, long duration) {
    Map<Long, Long> edits = new HashMap<>();
    for (long end = world.now() + duration; world.now() < end; world.run(gap)) {
      List<String> fresh =
          IntStream.range(edits.size(), edits.size() + keys).mapToObj(i -> "e" + i).toList();
      fresh.forEach(key -> edits.put(Scopes.ofKey(SimNode.CACHE, key), world.now()));
      other().invalidate(new Invalidation().keys(SimNode.CACHE, fresh));
    }
    return edits;
  }

  private List<Long> timesOf(long scope) {
    return edge.purges().stream()
        .filter(purge -> purge.scopes().contains(scope))
        .map(SimEdge.Purge::at)
        .toList();
  }

  private SimNode other() {
    return cluster.running().stream()
        .filter(node -> node != edge.purging())
        .findFirst()
        .orElseThrow();
  }
}
