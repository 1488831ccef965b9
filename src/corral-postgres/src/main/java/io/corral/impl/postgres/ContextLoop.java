package io.corral.impl.postgres;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.coherence.Loop;
import io.vertx.core.internal.ContextInternal;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

/** A relay's own context as its loop, so that its work cannot cost the node its lease. */
final class ContextLoop implements Loop {
  private final ContextInternal context;
  private final long start = System.nanoTime();

  ContextLoop(ContextInternal context) {
    this.context = context;
  }

  @Override
  public long now() {
    return System.nanoTime() - start;
  }

  @Override
  public RandomGenerator random() {
    return ThreadLocalRandom.current();
  }

  @Override
  public boolean execute(Runnable task) {
    context.runOnContext(run -> task.run());
    return true;
  }

  @Override
  public Timer schedule(long delay, Runnable task) {
    long id = context.setTimer(Math.max(1, NANOSECONDS.toMillis(delay)), due -> task.run());
    return () -> context.owner().cancelTimer(id);
  }
}
