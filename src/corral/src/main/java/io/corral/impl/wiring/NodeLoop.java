package io.corral.impl.wiring;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Loop;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.internal.CloseFuture;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.spi.transport.Transport;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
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
final class NodeLoop implements Loop {
  /** For the node's threads and contexts, which outlast the verticle that starts them. */
  static final ClassLoader CLASS_LOADER = NodeLoop.class.getClassLoader();

  private static final int IO_RATIO = 100;

  private final VertxInternal vertx;
  private final long start = System.nanoTime();
  private final EventLoop eventLoop;
  private final ContextInternal context;

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing waits for a daemon thread to end.
  NodeLoop(VertxInternal vertx) {
    this.vertx = vertx;
    ThreadFactory daemons = new DefaultThreadFactory("corral-loop", /* daemon= */ true);
    ThreadFactory thread =
        task -> {
          Thread made = daemons.newThread(task);
          made.setContextClassLoader(CLASS_LOADER);
          return made;
        };
    EventLoopGroup group =
        vertx.transport().eventLoopGroup(Transport.IO_EVENT_LOOP_GROUP, 1, thread, IO_RATIO);
    vertx
        .nettyEventLoopGroup()
        .terminationFuture()
        .addListener(ended -> group.shutdownGracefully(0, 1, SECONDS));
    this.eventLoop = group.next();
    // With a close future of its own, the Redis clients outlast Vert.x's first step of closing, and
    // the node can still leave the roster.
    this.context =
        vertx
            .contextBuilder()
            .withEventLoop(eventLoop)
            .withClassLoader(CLASS_LOADER)
            .withCloseFuture(new CloseFuture())
            .build();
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
      eventLoop.execute(() -> context.dispatch(task));
      return true;
    } catch (RejectedExecutionException e) {
      return false;
    }
  }

  @Override
  public Timer schedule(long delay, Runnable task) {
    java.util.concurrent.Future<?> scheduled =
        eventLoop.schedule(() -> context.dispatch(task), delay, NANOSECONDS);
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
    Promise<T> result = vertx.promise();
    if (!execute(() -> succeededFuture(task).compose(Supplier::get).onComplete(result))) {
      return failedFuture(new IllegalStateException("Vert.x is closed"));
    }
    return result.future();
  }
}
