package io.corral.impl.origin;

import io.corral.impl.event.TraceSpan;
import io.corral.impl.time.Loop;
import io.corral.impl.vertx.Internals;
import io.corral.impl.write.Change;
import io.corral.impl.write.Sink;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A writer that runs on its own context. */
public record ContextSink(Context context, Loop loop, BlockingWrites writes, Code writer)
    implements Sink {
  /** {@link Sink#write}, on the context. */
  public interface Code {
    Future<Map<Change, Throwable>> write(List<Change> changes, BooleanSupplier mayStart);
  }

  /** Throws unless the write may start. Call it at the last moment. */
  static void check(BooleanSupplier mayStart) {
    if (!mayStart.getAsBoolean()) {
      throw new IllegalStateException("this node's lease on the queue has lapsed");
    }
  }

  @Override
  public boolean isAvailable() {
    return !Internals.lifetimeOf(context).isOver();
  }

  @Override
  public Future<Map<Change, Throwable>> write(
      List<Change> changes, BooleanSupplier mayStart, TraceSpan span) {
    return ContextCall.run(
        context, loop, new CallLocals(span, writes), () -> writer.write(changes, mayStart));
  }
}
