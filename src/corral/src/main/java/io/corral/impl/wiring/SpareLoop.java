package io.corral.impl.wiring;

import static java.util.Objects.requireNonNull;

import io.corral.impl.origin.CallLocals;
import io.corral.impl.vertx.Internals;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes the results of callers who block their own context until they have them. It has a thread
 * from its first use on. Any thread may call it.
 */
final class SpareLoop {
  private final Vertx vertx;
  private @Nullable Context context;

  SpareLoop(Vertx vertx) {
    this.vertx = vertx;
  }

  /** Makes the call on this thread, and still as a part of any load that is calling. */
  <T extends @Nullable Object> Future<T> call(Supplier<Future<T>> call) {
    if (Vertx.currentContext() == null) {
      return call.get();
    }
    AtomicReference<@Nullable Future<T>> result = new AtomicReference<>();
    Internals.dispatch(
        CallLocals.carriedTo(context()),
        () -> result.set(Future.succeededFuture(call).compose(Supplier::get)));
    return requireNonNull(result.get());
  }

  private synchronized Context context() {
    if (context == null) {
      var threads = new DefaultThreadFactory("corral-spare-loop", /* daemon= */ true);
      context = Internals.newContext(vertx, Internals.newEventLoop(vertx, threads));
    }
    return context;
  }
}
