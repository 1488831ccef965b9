package io.corral.impl.wiring;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Has a node leave the roster when its JVM exits, so that no invalidation waits out its lease. */
final class ExitHook {
  private static final Logger LOG = System.getLogger(ExitHook.class.getName());
  private static final long QUIET = MILLISECONDS.toNanos(100);
  private static final long MOST_WAIT = SECONDS.toNanos(3);
  private static final long LEAVE_TIMEOUT = SECONDS.toNanos(2);

  private final NodeLoop loop;
  private final Engine engine;
  private final LongSupplier calls;
  private final BooleanSupplier idle;
  private final Thread thread = new Thread(this::run, "corral-exit");
  private final CountDownLatch left = new CountDownLatch(1);
  private long callsSeen = -1;

  /**
   * Registers the hook.
   *
   * @param calls grows while the application is using the node
   * @param idle whether no call is under way
   */
  ExitHook(NodeLoop loop, Engine engine, LongSupplier calls, BooleanSupplier idle) {
    this.idle = idle;
    this.loop = loop;
    this.engine = engine;
    this.calls = calls;
    whileJvmRuns(() -> Runtime.getRuntime().addShutdownHook(thread));
  }

  /** The node has closed. A hook that has begun ends too, since the loop may now be gone. */
  void remove() {
    left.countDown();
    whileJvmRuns(() -> Runtime.getRuntime().removeShutdownHook(thread));
  }

  private void run() {
    // The application's own hook may be draining its requests, and they still deserve a cache.
    loop.execute(
        () ->
            loop.until(this::isQuiet, QUIET, MOST_WAIT)
                .compose(quiet -> engine.core().leave())
                .onComplete(ended -> left.countDown()));
    try {
      if (!left.await(MOST_WAIT + LEAVE_TIMEOUT, NANOSECONDS)) {
        LOG.log(Level.WARNING, "Could not leave the roster before the JVM's exit");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isQuiet() {
    long before = callsSeen;
    callsSeen = calls.getAsLong();
    return callsSeen == before && idle.getAsBoolean();
  }

  private static void whileJvmRuns(Runnable change) {
    try {
      change.run();
    } catch (IllegalStateException exiting) {
      // The hooks have started, and can no longer be changed.
    }
  }
}
