package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/**
 * A node's own event loop. No verticle shares its thread, so a handler that blocks cannot cost the
 * node its lease.
 *
 * <p>It lasts as long as Vert.x does, and serves one node after another: the event bus binds its
 * connection to a member to whichever loop sends first, and that may be this one.
 */
sealed class NodeLoop implements Loop permits ManualLoop {
  private final Vertx vertx;
  private final long start = System.nanoTime();
  private final EventLoop eventLoop;
  private final Context context;
  private final Inbox inbox = new Inbox(this, this::handOver);

  NodeLoop(Vertx vertx) {
    this.vertx = vertx;
    this.eventLoop =
        Internals.newEventLoop(vertx, new DefaultThreadFactory("corral-loop", /* daemon= */ true));
    // Its Redis clients outlast Vert.x's first step of closing, so the node can still leave the
    // roster.
    this.context = Internals.newContext(vertx, eventLoop);
  }

  /** Another loop on the same thread. */
  NodeLoop(NodeLoop real) {
    this.vertx = real.vertx;
    this.eventLoop = real.eventLoop;
    this.context = real.context;
  }

  final boolean isCurrentThread() {
    return eventLoop.inEventLoop();
  }

  final boolean hasEnded() {
    return eventLoop.isShutdown();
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
    try {
      eventLoop.execute(() -> Internals.dispatch(context, task));
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  /** The same as {@link #execute}, but the loop may be woken a little later. */
  private boolean handOver(Runnable task) {
    try {
      Internals.handOver(context, task);
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  @Override
  public boolean submit(Object line, Runnable task) {
    return !hasEnded() && inbox.add(line, task);
  }

  /** Whether no caller's work waits for its turn. On the loop. */
  boolean isIdle() {
    return inbox.isEmpty();
  }

  @Override
  public Timer schedule(long delay, Runnable task) {
    java.util.concurrent.Future<?> scheduled =
        eventLoop.schedule(() -> Internals.dispatch(context, task), delay, NANOSECONDS);
    return () -> scheduled.cancel(false);
  }

  /** Checks a condition now and at intervals, and succeeds when it holds or the time is up. */
  Future<Void> until(BooleanSupplier condition, long interval, long timeout) {
    Promise<Void> over = Promise.promise();
    poll(condition, interval, now() + timeout, over);
    return over.future();
  }

  private void poll(BooleanSupplier condition, long interval, long deadline, Promise<Void> over) {
    if (condition.getAsBoolean() || now() >= deadline) {
      over.complete();
    } else {
      schedule(interval, () -> poll(condition, interval, deadline, over));
    }
  }

  /** Runs a task on the loop, and completes on the caller's context. */
  <T> Future<T> call(Supplier<Future<T>> task) {
    return call(this, task, Internals.promise(vertx));
  }

  /**
   * The same in a line that may be long, for work that holds memory until it ends. Bind the result.
   */
  <T> Future<T> call(Object line, Supplier<Future<T>> task) {
    return call(line, task, new ContextCallers(vertx).promise());
  }

  private <T> Future<T> call(Object line, Supplier<Future<T>> task, Promise<T> result) {
    if (!submit(line, () -> succeededFuture(task).compose(Supplier::get).onComplete(result))) {
      return failedFuture(new IllegalStateException("Vert.x is closed"));
    }
    return result.future();
  }
}
