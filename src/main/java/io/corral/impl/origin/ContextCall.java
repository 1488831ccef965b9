package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.cache.Origin;
import io.corral.impl.coherence.Loop;
import io.vertx.core.AsyncResult;
import io.vertx.core.Closeable;
import io.vertx.core.Completable;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.internal.ContextInternal;
import java.util.function.Supplier;

/**
 * Runs users' code on its own context, and brings the result back to the loop.
 *
 * <p>When a verticle is undeployed, its timers and clients die, and its calls may never end. So
 * they end then as {@link Origin.Withdrawn}, and another verticle takes over.
 */
public final class ContextCall<T> implements Closeable {
  private final ContextInternal context;
  private final Loop loop;
  private final Promise<T> result = Promise.promise();

  private ContextCall(ContextInternal context, Loop loop) {
    this.context = context;
    this.loop = loop;
  }

  public static <T> Future<T> run(ContextInternal context, Loop loop, Supplier<Future<T>> code) {
    ContextCall<T> call = new ContextCall<>(context, loop);
    if (!context.closeFuture().add(call)) {
      return failedFuture(new Origin.Withdrawn());
    }
    context.runOnContext(run -> succeededFuture(code).compose(Supplier::get).onComplete(call::end));
    return call.result.future();
  }

  @Override
  public void close(Completable<Void> closed) {
    end(failedFuture(new Origin.Withdrawn()));
    closed.succeed();
  }

  private void end(AsyncResult<T> outcome) {
    context.closeFuture().remove(this);
    if (outcome.succeeded()) {
      loop.execute(() -> result.tryComplete(outcome.result()));
    } else {
      Throwable failure =
          context.closeFuture().isClosed() ? new Origin.Withdrawn() : outcome.cause();
      loop.execute(() -> result.tryFail(failure));
    }
  }
}
