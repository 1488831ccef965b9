package io.corral.impl.origin;

import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Parent;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import org.jspecify.annotations.Nullable;

/**
 * What one call of a loader or a writer carries on its context. That is a duplicate which no other
 * call has, and which Vert.x keeps across the call's asynchronous steps.
 */
public final class CallLocals {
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
    CallLocals locals = current();
    Parent found = locals == null ? null : locals.parent;
    return found != null && found.isOn(loop) ? found : null;
  }

  /** Sets the parent of the reads that are made on its context from now on, or none. */
  void setParent(@Nullable Parent load) {
    parent = load;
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
