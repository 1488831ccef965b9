package io.corral.impl.vertx;

import static io.vertx.core.Future.succeededFuture;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a costly call for many callers, one call at a time. Those who arrive during a call share
 * the next, so no result is older than its caller. Any thread may call it.
 */
public final class SharedCall<T> {
  private final Supplier<Future<T>> call;
  private @Nullable Promise<T> next;
  private boolean running;

  /** The call must end, or all later callers wait for ever. */
  public SharedCall(Supplier<Future<T>> call) {
    this.call = call;
  }

  /** It completes on the thread where the call does. */
  public Future<T> get() {
    Promise<T> shared;
    boolean starts;
    synchronized (this) {
      shared = next == null ? Promise.promise() : next;
      next = shared;
      starts = !running;
      running = true;
    }
    if (starts) {
      runNext();
    }
    return shared.future();
  }

  /** The same, on the calling thread's context. */
  public Future<T> get(Vertx vertx) {
    Promise<T> own = Internals.promise(vertx);
    get().onComplete(own);
    return own.future();
  }

  private void runNext() {
    Promise<T> shared;
    synchronized (this) {
      shared = next;
      next = null;
      running = shared != null;
    }
    if (shared != null) {
      succeededFuture(call).compose(Supplier::get).andThen(ended -> runNext()).onComplete(shared);
    }
  }
}
