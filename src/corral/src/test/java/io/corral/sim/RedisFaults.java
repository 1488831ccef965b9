package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Route;
import java.util.ArrayList;
import java.util.List;

/** What happens to Redis itself, and to its address. Each keeps within what Fresh assumes. */
final class RedisFaults {
  private final SimCluster cluster;
  private final World world;
  private final Repairs repairs;
  private final Rollout rollout;
  private final List<SimRedis.Snapshot> snapshots = new ArrayList<>();

  RedisFaults(SimCluster cluster, Repairs repairs, Rollout rollout) {
    this.cluster = cluster;
    this.world = cluster.world();
    this.repairs = repairs;
    this.rollout = rollout;
    takeSnapshot();
  }

  void takeSnapshot() {
    snapshots.add(cluster.redis().snapshot());
  }

  void flush() {
    if (mayLoseTheLog()) {
      world.note("FAULT Redis is flushed");
      cluster.redis().flush();
    }
  }

  void evict() {
    if (mayLoseTheLog()) {
      world.note("FAULT Redis evicts the control hash and some entries");
      cluster.redis().evictControl();
      cluster.redis().entries().values().removeIf(entry -> world.chance(0.3));
    }
  }

  void restart() {
    SimRedis redis = cluster.redis();
    if (redis.isUp() && mayLoseTheLog()) {
      SimRedis.Snapshot snapshot = world.chance(0.2) ? SimRedis.Snapshot.EMPTY : recentSnapshot();
      redis.kill();
      repairs.after(
          redis.tellsWhoItIs() ? 0 : seconds(1),
          "Redis is down, to start again from a snapshot",
          () -> redis.startFrom(snapshot));
    }
  }

  void rollBackEntries() {
    world.note("FAULT the shard of the entries rolls back");
    cluster.redis().rollBackEntries(world.pick(snapshots));
  }

  /** The first release takes it for a restart. */
  void backUp() {
    if (!rollout.hasFirstRelease() || mayLoseTheLog()) {
      world.note("FAULT Redis is backed up");
      cluster.redis().backUp();
    }
  }

  /** All between two syncs. A backup then hides the promotion, unless commands have counted it. */
  void demoteAndPromote() {
    SimRedis redis = cluster.redis();
    if (redis.isUp() && redis.tellsWhoItIs() && mayLoseTheLog()) {
      world.note("FAULT Redis follows a lagging primary, and is promoted again");
      redis.demoteAndPromote(recentSnapshot(), /* byCommand= */ true);
      if (world.chance(0.5)) {
        redis.backUp();
      }
    }
  }

  /** The old primary stays up, and keeps its connections. */
  void failOver() {
    if (!mayLoseTheLog()) {
      return;
    }
    SimRedis old = cluster.redis();
    boolean upToDate = old.isSettled() && world.chance(0.5);
    world.note(
        "FAULT the address moves to %s", upToDate ? "a replica" : "a server that lacks data");
    cluster.promote(
        upToDate ? old.snapshot() : world.chance(0.5) ? SimRedis.Snapshot.EMPTY : recentSnapshot());
    Overlap overlap = cluster.setup().overlap();
    for (SimNode node : cluster.nodes()) {
      if (!rollout.allRedial()) {
        node.link().dropConnections();
      } else if (old.tellsWhoItIs()
          && !rollout.isMixed()
          && (overlap.alone() == overlap.longest() || (upToDate && old.hasLeased(node)))
          && world.chance(0.5)) {
        lagBehind(node, old, overlap.longest() - Route.TRUST);
      }
    }
  }

  private void lagBehind(SimNode node, SimRedis old, long longest) {
    long lag = (long) (longest * Math.min(0.97, world.random().nextDouble(1.3)));
    double odds = world.pick(List.of(1.0, 1.0, 0.5));
    world.note("%s finds the old primary for %.3fs, by odds of %s", node, lag / 1e9, odds);
    node.link().misdirect(old, lag, odds);
    repairs.expectAfter(lag + millis(1));
  }

  /** A new epoch remembers nothing of the one that waited for those who lag behind. */
  private boolean mayLoseTheLog() {
    if (!rollout.isKnownToAll()) {
      return false;
    }
    cluster.nodes().forEach(node -> node.link().misdirect(null, 0, 0));
    return true;
  }

  private SimRedis.Snapshot recentSnapshot() {
    return snapshots.get(Math.max(0, snapshots.size() - 1 - world.random().nextInt(3)));
  }
}
