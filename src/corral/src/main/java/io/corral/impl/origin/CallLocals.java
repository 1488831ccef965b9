package io.corral.impl.origin;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Parent;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one call of a loader or a writer carries on its context. That is a duplicate which no other
 * call has, and which Vert.x keeps across the call's asynchronous steps.
 */
public final class CallLocals {
  /** The Java loads under way. With none, a hit is spared the search for its thread's context. */
  private static final AtomicInteger LOADS = new AtomicInteger();

  private final TraceSpan span;
  private final @Nullable BlockingWrites writes;
  private volatile @Nullable Parent parent;

  /** With {@code writes} for a write. A load is within its limit already. */
  CallLocals(TraceSpan span, @Nullable BlockingWrites writes) {
    this.span = span;
    this.writes = writes;
  }

  static @Nullable CallLocals current() {
    return Internals.local(CallLocals.class);
  }

  /** That context, with the locals of the call that is running on this one. */
  public static Context carriedTo(Context other) {
    CallLocals locals = current();
    return locals == null ? other : Internals.duplicate(other, locals);
  }

  /** The load whose code is calling, if that is a load of the node with this loop. */
  public static @Nullable Parent parentOn(Loop loop) {
    CallLocals locals = LOADS.get() == 0 ? null : current();
    Parent found = locals == null ? null : locals.parent;
    return found != null && found.isOn(loop) ? found : null;
  }

  /** Makes the load the parent of the reads that are made on this context, until it has ended. */
  <T> Future<T> loading(Parent load, Supplier<Future<T>> loader) {
    LOADS.incrementAndGet();
    parent = load;
    return succeededFuture()
        .compose(begun -> loader.get())
        .andThen(
            ended -> {
              parent = null;
              LOADS.decrementAndGet();
            });
  }

  @Nullable Parent parent() {
    return parent;
  }

  TraceSpan span() {
    return span;
  }

  @Nullable BlockingWrites writes() {
    return writes;
  }
}
