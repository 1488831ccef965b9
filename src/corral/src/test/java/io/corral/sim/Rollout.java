package io.corral.sim;

import static io.corral.sim.World.seconds;

import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Settings;
import java.util.List;

/**
 * Chooses how joining nodes are set up: in some runs with other settings, or of the first release.
 * Fresh assumes that the log is not lost just as a setup appears that the running nodes do not
 * know.
 */
final class Rollout {
  /** As long as the longest lease here. */
  private static final long TIME_TO_ADJUST = seconds(3.5);

  private final SimCluster cluster;
  private final World world;
  private final SimSetup other;

  Rollout(SimCluster cluster) {
    this.cluster = cluster;
    this.world = cluster.world();
    boolean mixed = cluster.redis().tellsWhoItIs() && world.chance(0.3);
    this.other =
        !mixed ? cluster.setup() : world.chance(0.4) ? cluster.setup().asReleased() : changed();
  }

  private SimSetup changed() {
    Settings usual = cluster.setup().settings();
    long ride = world.pick(List.of(0L, seconds(4), seconds(7), usual.rideThrough()));
    Overlap overlap = cluster.setup().overlap();
    return new SimSetup(
        new Settings(
            world.pick(List.of(seconds(1), seconds(2), seconds(3))),
            world.pick(List.of(5, usual.logWindow())),
            ride,
            world.chance(0.5)),
        world.pick(List.of(overlap, Overlap.of(seconds(3)), SeededRun.DEFAULT_OVERLAP)));
  }

  boolean isMixed() {
    return !other.equals(cluster.setup());
  }

  boolean hasFirstRelease() {
    return other.released();
  }

  boolean allRedial() {
    return other.redials() && cluster.setup().redials();
  }

  /** The setup of a node that may join now, or null if none may. */
  SimSetup next() {
    SimSetup next = world.chance(0.5) ? other : cluster.setup();
    return !isMixed() || cluster.redis().isSettled() || isKnownToAll(next) ? next : null;
  }

  /** Whether every node that may be serving allows for the setups of all. */
  boolean isKnownToAll() {
    return !isMixed() || cluster.alive().stream().allMatch(node -> isKnownToAll(node.setup()));
  }

  private boolean isKnownToAll(SimSetup setup) {
    return cluster.alive().stream()
        .filter(node -> !node.setup().equals(setup) && !node.setup().released())
        .allMatch(node -> node.link().hasKnownOtherSetupsFor(TIME_TO_ADJUST));
  }
}
