package io.corral.sim;

import io.corral.impl.time.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** The loop of one simulated process, which can freeze and crash, and whose clock drifts. */
public final class SimLoop implements Loop {
  private final World world;
  private final long startedAt;
  private final double rate;
  private final List<Runnable> missed = new ArrayList<>();
  private boolean frozen;
  private boolean crashed;
  private int timers;
  private SimCrossing fromCallers;

  /** With a {@code rate} of 1.001, its clock gains a millisecond a second. */
  public SimLoop(World world, double rate) {
    this.world = world;
    this.startedAt = world.now();
    this.rate = rate;
  }

  @Override
  public long now() {
    return (long) ((world.now() - startedAt) * rate);
  }

  @Override
  public RandomGenerator random() {
    return world.random();
  }

  @Override
  public boolean execute(Runnable task) {
    world.after(0, () -> deliver(task));
    return true;
  }

  /** From now on, the callers' work reaches it in batches. */
  void takeBatches() {
    fromCallers = new SimCrossing(world, this);
  }

  @Override
  public boolean submit(Object line, Runnable task) {
    if (fromCallers == null) {
      return execute(task);
    }
    fromCallers.carry(task);
    return true;
  }

  @Override
  public Timer schedule(long delay, Runnable task) {
    timers++;
    boolean[] over = {false};
    Runnable end =
        () -> {
          timers -= over[0] ? 0 : 1;
          over[0] = true;
        };
    Runnable fire =
        () -> {
          if (!over[0]) {
            end.run();
            task.run();
          }
        };
    Timer event = world.after(delay <= 0 ? 0 : (long) (delay / rate) + 2, () -> deliver(fire));
    return () -> {
      end.run();
      event.cancel();
    };
  }

  /** Runs a task now, after the thaw, or never. */
  void deliver(Runnable task) {
    if (frozen) {
      missed.add(task);
    } else if (!crashed) {
      task.run();
    }
  }

  /** How many timers have neither run nor been cancelled. */
  public int timers() {
    return timers;
  }

  public boolean isRunning() {
    return !frozen && !crashed;
  }

  boolean hasCrashed() {
    return crashed;
  }

  public void freeze() {
    frozen = !crashed;
  }

  /**
   * Runs {@code first} before all that was missed, as a caller's thread may wake before the loop.
   */
  public void thaw(Runnable first) {
    frozen = false;
    List<Runnable> due = List.copyOf(missed);
    missed.clear();
    deliver(first);
    due.forEach(this::deliver);
  }

  public void crash() {
    crashed = true;
    frozen = false;
    missed.clear();
  }
}
