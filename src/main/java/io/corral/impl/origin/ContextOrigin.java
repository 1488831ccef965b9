package io.corral.impl.origin;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.cache.Origin;
import io.corral.impl.coherence.Loop;
import io.vertx.core.AsyncResult;
import io.vertx.core.Closeable;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.internal.ContextInternal;
import java.util.List;
import java.util.function.Function;

/**
 * Runs a loader on its own context, and brings the result back to the loop.
 *
 * <p>When a verticle is undeployed, its timers and clients die, and its loads may never end. So
 * they end then as {@link Origin.Withdrawn}, and another loader takes over.
 */
public final class ContextOrigin implements Origin {
  private final ContextInternal context;
  private final Loop loop;
  private final boolean takesBatches;
  private final Function<List<Request>, Future<List<Loaded>>> loader;

  public ContextOrigin(
      ContextInternal context,
      Loop loop,
      boolean takesBatches,
      Function<List<Request>, Future<List<Loaded>>> loader) {
    this.context = context;
    this.loop = loop;
    this.takesBatches = takesBatches;
    this.loader = loader;
  }

  @Override
  public boolean isAvailable() {
    return !context.closeFuture().isClosed();
  }

  @Override
  public boolean takesBatches() {
    return takesBatches;
  }

  @Override
  public Future<List<Loaded>> load(List<Request> requests) {
    Call call = new Call();
    if ((requests.size() > 1 && !takesBatches) || !context.closeFuture().add(call)) {
      return failedFuture(new Withdrawn());
    }
    context.runOnContext(run -> succeededFuture(requests).compose(loader).onComplete(call::end));
    return call.result.future();
  }

  private final class Call implements Closeable {
    final Promise<List<Loaded>> result = Promise.promise();

    void end(AsyncResult<List<Loaded>> outcome) {
      context.closeFuture().remove(this);
      if (outcome.succeeded()) {
        loop.execute(() -> result.tryComplete(outcome.result()));
      } else {
        Throwable failure = isAvailable() ? outcome.cause() : new Withdrawn();
        loop.execute(() -> result.tryFail(failure));
      }
    }

    @Override
    public void close(io.vertx.core.Completable<Void> closed) {
      end(failedFuture(new Withdrawn()));
      closed.succeed();
    }
  }
}
