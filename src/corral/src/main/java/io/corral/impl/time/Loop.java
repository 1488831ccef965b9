package io.corral.impl.time;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.config.Durations;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.TimeoutException;
import java.util.random.RandomGenerator;

/** The one thread that owns a node's protocol state, with its clock. Times are in nanoseconds. */
public interface Loop {
  /** How long a reply gets to be read, after a pause of this process has outlasted its timeout. */
  long AFTER_PAUSE = MILLISECONDS.toNanos(50);

  /** A monotonic time, never negative. Any thread may read it. */
  long now();

  /** The same thread on a clock that no test can stop, for waits that callers do not know of. */
  default Loop realTime() {
    return this;
  }

  /** Any thread may call this, and use the result for one draw. */
  RandomGenerator random();

  /** Runs a task on the loop, from any thread. Returns false if the loop has ended. */
  boolean execute(Runnable task);

  /**
   * The same, for a caller's work. It comes after all that was executed before it, and after the
   * earlier tasks of its own line. Lines take turns, and the protocol goes on between them.
   */
  default boolean submit(Object line, Runnable task) {
    return execute(task);
  }

  /** Runs a task after a delay. */
  Timer schedule(long delay, Runnable task);

  /** Returns a future that succeeds after a delay. */
  default Future<Void> after(long delay) {
    Promise<Void> over = Promise.promise();
    schedule(delay, over::complete);
    return over.future();
  }

  /** Returns the future's result, or a {@link TimeoutException} after the timeout. */
  default <T> Future<T> within(long timeout, Future<T> future) {
    if (future.isComplete()) {
      return future;
    }
    Promise<T> first = Promise.promise();
    Runnable expire =
        () -> first.tryFail(new TimeoutException("no answer in " + Durations.format(timeout)));
    long due = now() + timeout;
    Timer timer =
        schedule(
            timeout,
            () -> {
              if (now() - due < AFTER_PAUSE) {
                expire.run();
              } else {
                // The silence was ours: the answer may be lying in a socket.
                schedule(AFTER_PAUSE, expire);
              }
            });
    future.onComplete(
        (result, failure) -> {
          timer.cancel();
          if (failure == null) {
            first.tryComplete(result);
          } else {
            first.tryFail(failure);
          }
        });
    return first.future();
  }

  /** A task that has been scheduled. */
  interface Timer {
    /** Stands in until there is a timer. */
    Timer NONE = () -> {};

    /** Keeps the task from running. Does nothing if it has run. */
    void cancel();
  }
}
