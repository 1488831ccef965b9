package io.corral.impl.wiring;

import io.corral.impl.vertx.Internals;
import io.vertx.core.Closeable;
import io.vertx.core.Completable;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A promise whose handlers run on a worker's context, or on its event loop once its verticle is
 * gone. Vert.x's own would then throw at the node's loop, or drop the handlers that give memory
 * back.
 */
final class WorkerPromise<T> implements Promise<T>, Closeable {
  private final Context context;
  private final Promise<T> given = Promise.promise();
  private final Promise<T> delivered = Promise.promise();
  private volatile boolean gone;

  private WorkerPromise(Context context) {
    this.context = context;
  }

  static <T> Promise<T> on(Context context) {
    WorkerPromise<T> promise = new WorkerPromise<>(context);
    if (!Internals.lifetimeOf(context).onEnd(promise)) {
      promise.gone = true;
    }
    promise.given.future().onComplete(result -> promise.dispatch());
    return promise;
  }

  @Override
  public boolean tryComplete(@Nullable T result) {
    return given.tryComplete(result);
  }

  @Override
  public boolean tryFail(Throwable cause) {
    return given.tryFail(cause);
  }

  @Override
  public Future<T> future() {
    return delivered.future();
  }

  /** The worker may never get to what is in its queue. */
  @Override
  public void close(Completable<Void> closed) {
    gone = true;
    if (given.future().isComplete()) {
      dispatch();
    }
    closed.succeed();
  }

  private void dispatch() {
    try {
      (gone ? Internals.withoutVerticle(context) : context).runOnContext(now -> deliver());
    } catch (RejectedExecutionException closing) {
      if (!gone) {
        gone = true;
        dispatch();
      }
    }
  }

  private void deliver() {
    Internals.lifetimeOf(context).remove(this);
    Future<T> result = given.future();
    try {
      if (result.succeeded()) {
        delivered.tryComplete(result.result());
      } else {
        delivered.tryFail(result.cause());
      }
    } catch (RejectedExecutionException callerIsGone) {
      // Only the caller's own handlers are lost.
    }
  }
}
