package io.corral.sim;

import static io.corral.sim.World.seconds;

import io.corral.CacheOptions;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Route;
import io.corral.impl.coherence.Settings;
import java.util.Arrays;
import java.util.List;

/** A story that one seed decides, played until it ends or breaks a promise. */
public abstract class SeededRun {
  static final Overlap DEFAULT_OVERLAP = new Overlap(Route.TRUST, Route.TRUST, seconds(8), 0);

  final long seed;
  final World world;
  private AssertionError failure;

  SeededRun(long seed) {
    this.seed = seed;
    this.world = new World(seed);
  }

  static <R extends SeededRun> R played(R run) {
    try {
      run.play();
    } catch (AssertionError broken) {
      ((SeededRun) run).failure = broken;
    }
    return run;
  }

  /** Up to the drift at which a ride would use up the margin. */
  static double clockRate(World world) {
    return 1 + world.random().nextDouble(-0.012, 0.012);
  }

  abstract void play();

  /** The promise that was broken, or null. */
  public String failure() {
    return failure == null ? null : failure.getMessage();
  }

  public List<String> history() {
    return world.history();
  }

  public String report() {
    StringBuilder report = new StringBuilder(String.join("\n", history()));
    if (failure != null && failure.getCause() != null) {
      Arrays.stream(failure.getCause().getStackTrace())
          .limit(12)
          .forEach(frame -> report.append("\n  at ").append(frame));
    }
    return report
        + "\n\nseed "
        + seed
        + ": "
        + (failure == null ? "no promise was broken" : failure());
  }

  /**
   * Odd seeds have the default options, with a shorter ride and overlap. The others set them. In a
   * fifth of both, the nodes share only Redis.
   */
  final SimCluster pickCluster(CacheOptions options, Integer... logWindows) {
    boolean byDefault = seed % 2 == 1;
    boolean pubSub = seed % 5 == 2;
    long ride = (byDefault && pubSub) || world.chance(byDefault ? 0.2 : 0.5) ? 0 : seconds(7);
    SimSetup setup =
        new SimSetup(
            new Settings(seconds(2), world.pick(List.of(logWindows)), ride, byDefault),
            byDefault ? DEFAULT_OVERLAP : Overlap.of(world.pick(List.of(0L, seconds(4)))));
    boolean tellsWhoItIs = !byDefault || world.chance(0.85);
    SimCluster cluster = new SimCluster(world, setup, options, tellsWhoItIs);
    int listed = world.pick(List.of(1, 2, 3, 3, 3, 5));
    cluster.listMembers(listed, world.chance(0.2));
    world.note("%s, %d members listed, INFO %s, %s", setup, listed, tellsWhoItIs, options.toJson());
    if (pubSub) {
      cluster.usePubSub();
      world.note("the nodes talk through Redis");
    }
    return cluster;
  }

  /** At least two. */
  final void joinNodes(SimCluster cluster, int most) {
    for (int nodes = 2 + world.random().nextInt(most - 1); nodes > 0; nodes--) {
      cluster.join(clockRate(world));
    }
  }
}
