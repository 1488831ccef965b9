package io.corral.outbox;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.time.Loop;
import io.vertx.core.Context;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

/**
 * A relay's own context as its loop, so that its work cannot cost the node its lease. Schedule only
 * from that context: a timer fires where it was set.
 */
final class ContextLoop implements Loop {
  private final Context context;
  private final long start = System.nanoTime();

  ContextLoop(Context context) {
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
    long id = context.owner().setTimer(Math.max(1, NANOSECONDS.toMillis(delay)), due -> task.run());
    return () -> context.owner().cancelTimer(id);
  }
}
