package io.corral.impl.wiring;

import io.corral.impl.read.Callers;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import org.jspecify.annotations.Nullable;

/**
 * Gives futures their caller's context. What is chained on a future inherits its context, and with
 * none, runs wherever its own cause completes: a {@code timeout}, on a thread of Netty's.
 */
record ContextCallers(VertxInternal vertx) implements Callers {
  @Override
  public <T> Promise<T> promise() {
    return vertx.promise();
  }

  @Override
  public <T extends @Nullable Object> Future<T> bind(Future<T> result) {
    if (!result.isComplete()) {
      Promise<T> own = vertx.promise();
      result.onComplete(own);
      return own.future();
    }
    ContextInternal context = vertx.getContext();
    if (context == null || !context.inThread()) {
      // Handlers run at once, on the thread that adds them.
      return result;
    }
    return result.succeeded()
        ? context.succeededFuture(result.result())
        : context.failedFuture(result.cause());
  }
}
