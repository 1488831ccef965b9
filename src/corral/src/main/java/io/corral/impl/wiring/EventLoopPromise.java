package io.corral.impl.wiring;

import io.corral.impl.vertx.Crossing;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A promise of a caller on an event loop, whose result crosses with the others of its turn. It is
 * for one result, and its future ends only once that has crossed.
 */
record EventLoopPromise<T>(Context context, Promise<T> delivered) implements Promise<T> {
  EventLoopPromise(Context context) {
    this(context, Internals.promise(context));
  }

  @Override
  public boolean tryComplete(@Nullable T result) {
    return cross(() -> delivered.tryComplete(result));
  }

  @Override
  public boolean tryFail(Throwable cause) {
    return cross(() -> delivered.tryFail(cause));
  }

  private boolean cross(Runnable deliver) {
    try {
      Crossing.to(Internals.eventLoopOf(context), deliver);
    } catch (RejectedExecutionException vertxIsClosed) {
      deliver.run();
    }
    return true;
  }

  @Override
  public Future<T> future() {
    return delivered.future();
  }
}
