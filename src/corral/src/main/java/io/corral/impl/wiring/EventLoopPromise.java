package io.corral.impl.wiring;

import io.corral.impl.vertx.Handover;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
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
    Handover.to(Internals.eventLoopOf(context), () -> delivered.tryComplete(result));
    return true;
  }

  @Override
  public boolean tryFail(Throwable cause) {
    Handover.to(Internals.eventLoopOf(context), () -> delivered.tryFail(cause));
    return true;
  }

  @Override
  public Future<T> future() {
    return delivered.future();
  }
}
