package io.corral.impl.flight;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Loop;
import io.corral.impl.config.Durations;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Keeps the loads of one cache on one node under {@code maxConcurrentLoads}, first come first
 * served. A load that times out keeps its permit, since the origin is still working on it.
 */
public final class LoadLimiter {
  /** A loader that has not ended after so many timeouts is taken to be lost. */
  public static final int TIMEOUTS_UNTIL_ABANDONED = 6;

  private final Loop loop;
  private final String cache;
  private final int permits;
  private final int mostWaiting;
  private final long timeout;
  private final Runnable onAbandoned;
  private final Set<Turn<?>> queue = new LinkedHashSet<>();
  private int running;
  private boolean admitting;

  public LoadLimiter(Loop loop, String cache, CacheOptions options, Runnable onAbandoned) {
    this.loop = loop;
    this.cache = cache;
    this.permits = options.getMaxConcurrentLoads();
    this.mostWaiting = options.getMaxWaitQueueSize();
    this.timeout = options.getLoadTimeout().toNanos();
    this.onAbandoned = onAbandoned;
  }

  /** Calls {@code load} once there is a permit. Waiting and loading each get the timeout. */
  public <T> Future<T> run(Supplier<Future<T>> load) {
    Turn<T> turn = new Turn<>(load);
    if (hasPermit()) {
      turn.begin();
    } else if (queue.size() < mostWaiting) {
      turn.await();
    } else {
      turn.fail(
          ErrorCode.OVERLOADED,
          "has " + queue.size() + " keys waiting to be loaded, which is its maxWaitQueueSize");
    }
    return turn.result.future();
  }

  public boolean hasPermit() {
    return running < permits && queue.isEmpty();
  }

  public int running() {
    return running;
  }

  public int waiting() {
    return queue.size();
  }

  private void admitWaiting() {
    // A load that ends at once comes back here; a long queue of those must not deepen the stack.
    if (admitting) {
      return;
    }
    admitting = true;
    while (running < permits && !queue.isEmpty()) {
      queue.iterator().next().begin();
    }
    admitting = false;
  }

  private final class Turn<T> {
    final Supplier<Future<T>> load;
    final Promise<T> result = Promise.promise();
    Loop.Timer timer = Loop.Timer.NONE;
    boolean released;

    Turn(Supplier<Future<T>> load) {
      this.load = load;
    }

    void await() {
      queue.add(this);
      timer =
          loop.schedule(
              timeout,
              () -> {
                queue.remove(this);
                timeOut("had all of its " + permits + " maxConcurrentLoads in use");
              });
    }

    void begin() {
      queue.remove(this);
      running++;
      timer.cancel();
      timer = loop.schedule(timeout, this::overrun);
      load.get()
          .onComplete(
              (value, failure) -> {
                release();
                if (!result.future().isComplete()) {
                  result.complete(value, failure);
                }
              });
    }

    void overrun() {
      timer =
          loop.schedule(
              Math.min(timeout, Long.MAX_VALUE / 16) * (TIMEOUTS_UNTIL_ABANDONED - 1),
              () -> {
                onAbandoned.run();
                release();
              });
      timeOut("got no answer from its loader");
    }

    void release() {
      if (!released) {
        released = true;
        timer.cancel();
        running--;
        admitWaiting();
      }
    }

    void timeOut(String what) {
      fail(
          ErrorCode.LOAD_TIMEOUT, what + " for " + Durations.format(timeout) + ", its loadTimeout");
    }

    void fail(ErrorCode code, String what) {
      result.fail(new CorralException(code, "cache " + cache + " " + what));
    }
  }
}
