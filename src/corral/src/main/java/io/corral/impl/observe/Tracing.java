package io.corral.impl.observe;

import io.corral.impl.event.TraceSpan;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.spi.tracing.VertxTracer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Begins spans in the trace that the calling thread is in. Any thread may call it. */
public interface Tracing {
  /**
   * Returns {@link TraceSpan#NONE} outside a trace.
   *
   * @param cache null for a call that is not about one cache
   */
  TraceSpan begin(String operation, @Nullable String cache, List<String> keys, boolean showsKeys);

  /** It makes spans if the context's Vert.x traces with vertx-opentelemetry. */
  static Tracing of(Context context) {
    VertxTracer<?, ?> tracer = Internals.tracerOf(context);
    // By name, since only an application that traces has those classes.
    return tracer != null
            && tracer.getClass().getPackageName().equals("io.vertx.tracing.opentelemetry")
        ? OpenTelemetryTracing.of(context, tracer)
        : (operation, cache, keys, showsKeys) -> TraceSpan.NONE;
  }
}
