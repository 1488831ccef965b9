package io.corral.impl.wiring;

import io.corral.impl.read.Callers;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import org.jspecify.annotations.Nullable;

/**
 * Gives futures their caller's context. What is chained on a future inherits its context, and with
 * none, runs wherever its own cause completes: a {@code timeout}, on a thread of Netty's.
 */
record ContextCallers(Vertx vertx) implements Callers {
  @Override
  public <T> Promise<T> promise() {
    Context context = vertx.getOrCreateContext();
    return context.isEventLoopContext()
        ? new EventLoopPromise<>(context)
        : WorkerPromise.on(context);
  }

  @Override
  public <T extends @Nullable Object> Future<T> bind(Future<T> result) {
    if (!result.isComplete()) {
      Promise<T> own = Internals.promise(vertx);
      result.onComplete(own);
      return own.future();
    }
    // With no context, handlers run at once, on the thread that adds them.
    return Internals.inCurrentContext(vertx, result);
  }
}
