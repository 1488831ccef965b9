package io.corral.sim;

import static io.corral.sim.World.seconds;

import io.corral.impl.coherence.Settings;
import java.util.Arrays;
import java.util.List;

/** A story that one seed decides, played until it ends or breaks a promise. */
public abstract class SeededRun {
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

  /** Odd seeds have {@code rideThrough}. */
  final Settings pickSettings(Integer... logWindows) {
    return new Settings(
        seconds(2), world.pick(List.of(logWindows)), seed % 2 == 0 ? 0 : seconds(7));
  }

  final long pickOverlap() {
    return world.pick(List.of(0L, seconds(4)));
  }

  /** At least two. */
  final void joinNodes(SimCluster cluster, int most) {
    for (int nodes = 2 + world.random().nextInt(most - 1); nodes > 0; nodes--) {
      cluster.join(clockRate(world));
    }
  }
}
