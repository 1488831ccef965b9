package io.corral.impl.wiring;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.config.Durations;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One node's loop under a manual clock. It borrows the real loop's thread, and its timers end with
 * its node.
 *
 * <p>A jump waits in line with the callers' work, and the loop sees the new time only when the jump
 * has its turn. Otherwise a read that is made just before it might set its timeout just after it.
 * Other threads see the new time at once.
 */
final class ManualLoop extends NodeLoop {
  private record Alarm(long time, long number) {}

  private final NodeLoop real;
  private final LongSupplier clock;
  private final Queue<Runnable> executed = new ConcurrentLinkedQueue<>();

  /** One line for all caches, since their order counts here. The memory budget bounds it. */
  private final Queue<Runnable> submitted = new ConcurrentLinkedQueue<>();

  private final NavigableMap<Alarm, Runnable> timers =
      new ConcurrentSkipListMap<>(
          Comparator.comparingLong(Alarm::time).thenComparingLong(Alarm::number));
  private final AtomicLong alarms = new AtomicLong();
  private final AtomicBoolean awake = new AtomicBoolean();
  private volatile long reached;
  private int awaited;

  ManualLoop(NodeLoop real, LongSupplier clock) {
    super(real);
    this.real = real;
    this.clock = clock;
    this.reached = clock.getAsLong();
  }

  /** Succeeds once the timers up to that time have fired. Any thread may call it. */
  Future<Void> jumpTo(long time) {
    submit(this, () -> reached = time);
    return call(() -> succeededFuture());
  }

  /** Whether {@link #within} is waiting, as it does for every writer. On the loop. */
  boolean awaitsAnAnswer() {
    return awaited > 0;
  }

  @Override
  public long now() {
    return isCurrentThread() ? reached : clock.getAsLong();
  }

  @Override
  public NodeLoop realTime() {
    return real;
  }

  @Override
  public boolean execute(Runnable task) {
    return !hasEnded() && executed.add(task) && wake();
  }

  @Override
  public boolean submit(Object line, Runnable task) {
    return !hasEnded() && submitted.add(task) && wake();
  }

  @Override
  boolean isIdle() {
    return submitted.isEmpty();
  }

  @Override
  public Timer schedule(long delay, Runnable task) {
    long now = now();
    long time = now + Math.min(Math.max(0, delay), Long.MAX_VALUE - now);
    Alarm alarm = new Alarm(time, alarms.incrementAndGet());
    timers.put(alarm, task);
    wake();
    return () -> timers.remove(alarm);
  }

  /** A jump is not a pause of this process, so no reply gets more time after one. */
  @Override
  public <T> Future<T> within(long timeout, Future<T> future) {
    if (future.isComplete()) {
      return future;
    }
    Promise<T> first = Promise.promise();
    Timer timer =
        schedule(
            timeout,
            () -> first.tryFail(new TimeoutException("no answer in " + Durations.format(timeout))));
    awaited++;
    future.onComplete(
        (result, failure) -> {
          timer.cancel();
          if (!first.future().isComplete()) {
            first.complete(result, failure);
          }
        });
    return first.future().andThen(ended -> awaited--);
  }

  /** A node must be able to close while the clock stands still. */
  @Override
  Future<Void> until(BooleanSupplier condition, long interval, long timeout) {
    return real.until(condition, interval, timeout);
  }

  private boolean wake() {
    return !awake.compareAndSet(false, true) || real.execute(this::step);
  }

  private void step() {
    awake.set(false);
    Runnable task = next();
    if (task != null) {
      // First, since the task may throw.
      wake();
      task.run();
    }
  }

  /** All that follows from one call or jump comes before the next one. */
  private @Nullable Runnable next() {
    Runnable task = executed.poll();
    if (task != null) {
      return task;
    }
    Map.Entry<Alarm, Runnable> due =
        timers.headMap(new Alarm(reached, Long.MAX_VALUE), true).pollFirstEntry();
    return due != null ? due.getValue() : submitted.poll();
  }
}
