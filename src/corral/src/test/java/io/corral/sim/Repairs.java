package io.corral.sim;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;

/** Ends the faults that last. */
final class Repairs {
  private final World world;
  private long last;

  Repairs(World world) {
    this.world = world;
  }

  /** When all are over. */
  long last() {
    return last;
  }

  void expectAfter(long duration) {
    last = Math.max(last, world.now() + duration);
  }

  void after(long shortest, String what, Runnable repair) {
    long duration =
        shortest + world.spread(world.chance(0.5) ? millis(100) : seconds(2), seconds(12));
    expectAfter(duration);
    world.note("FAULT for %.3fs: %s", duration / 1e9, what);
    world.after(
        duration,
        () -> {
          world.note("REPAIRED: %s", what);
          repair.run();
        });
  }
}
