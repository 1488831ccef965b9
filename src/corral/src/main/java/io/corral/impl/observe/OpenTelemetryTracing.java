package io.corral.impl.observe;

import io.corral.CorralException;
import io.corral.LoaderFailure;
import io.corral.impl.config.Fields;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.value.Answer;
import io.corral.impl.vertx.Internals;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.TraceFlags;
import io.opentelemetry.api.trace.TraceState;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.ContextStorage;
import io.vertx.core.spi.tracing.SpanKind;
import io.vertx.core.spi.tracing.TagExtractor;
import io.vertx.core.spi.tracing.VertxTracer;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.tracing.opentelemetry.Operation;
import io.vertx.tracing.opentelemetry.VertxContextStorageProvider;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Spans through vertx-opentelemetry. Its tracer begins them, since that alone knows which SDK the
 * application gave to Vert.x. OpenTelemetry's own API does the rest, since only that has links.
 */
final class OpenTelemetryTracing implements Tracing {
  private static final ContextStorage STORAGE = new VertxContextStorageProvider().get();

  private final io.vertx.core.Context base;
  private final VertxTracer<?, ?> tracer;

  private OpenTelemetryTracing(io.vertx.core.Context base, VertxTracer<?, ?> tracer) {
    this.base = base;
    this.tracer = tracer;
  }

  static Tracing of(io.vertx.core.Context base, VertxTracer<?, ?> tracer) {
    return new OpenTelemetryTracing(base, tracer);
  }

  @Override
  public TraceSpan begin(
      String operation, @Nullable String cache, List<String> keys, boolean showsKeys) {
    Context parent = STORAGE.current();
    return parent == null || !Span.fromContext(parent).getSpanContext().isValid()
        ? TraceSpan.NONE
        : begin(parent, operation, cache, keys, showsKeys);
  }

  private TraceSpan begin(
      Context parent,
      String operation,
      @Nullable String cache,
      List<String> keys,
      boolean showsKeys) {
    // The tracer takes the parent from a context's locals.
    io.vertx.core.Context carrier = Internals.duplicate(base);
    Internals.dispatch(carrier, () -> attach(parent));
    String name = "corral " + operation + (cache == null ? "" : " " + cache);
    Map<String, String> headers = new HashMap<>();
    Object begun =
        tracer.sendRequest(
            carrier,
            SpanKind.RPC,
            TracingPolicy.PROPAGATE,
            name,
            name,
            headers::put,
            TagExtractor.empty());
    if (!(begun instanceof Operation started)) {
      return TraceSpan.NONE;
    }
    Span span = started.span();
    if (cache != null) {
      span.setAttribute("corral.cache", cache);
    }
    if (keys.size() > 1) {
      span.setAttribute("corral.count", keys.size());
    } else if (showsKeys && !keys.isEmpty()) {
      span.setAttribute("corral.key", keys.get(0));
    }
    return new OpenSpan(parent.with(span), headers, cache, showsKeys);
  }

  /** For as long as the calling context lasts, which is a duplicate for one call. */
  @SuppressWarnings("MustBeClosedChecker")
  private static void attach(Context context) {
    STORAGE.attach(context);
  }

  private final class OpenSpan implements TraceSpan {
    private final Context context;
    private final Span span;
    private final Map<String, String> headers;
    private final @Nullable String cache;
    private final boolean showsKeys;

    /** The keys of one call mostly wait for the same other call. */
    private String linked = "";

    OpenSpan(
        Context context, Map<String, String> headers, @Nullable String cache, boolean showsKeys) {
      this.context = context;
      this.span = Span.fromContext(context);
      this.headers = headers;
      this.cache = cache;
      this.showsKeys = showsKeys;
    }

    @Override
    public TraceSpan child(String operation, List<String> keys) {
      return begin(context, operation, cache, keys, showsKeys);
    }

    @Override
    public void enter() {
      attach(context);
    }

    @Override
    public Map<String, String> headers() {
      return headers;
    }

    @Override
    public String id() {
      SpanContext own = span.getSpanContext();
      return own.getTraceId() + "-" + own.getSpanId() + "-" + own.getTraceFlags().asHex();
    }

    @Override
    public void link(String id) {
      String[] parts = id.split("-", -1);
      if (parts.length == 3 && !id.equals(linked) && !id.equals(id())) {
        linked = id;
        span.addLink(
            SpanContext.createFromRemoteParent(
                parts[0], parts[1], TraceFlags.fromHex(parts[2], 0), TraceState.getDefault()));
      }
    }

    @Override
    public void onAnswer(Answer answer) {
      span.setAttribute("corral.source", Fields.spelling(answer.source()));
      span.setAttribute("corral.stale", answer.stale());
    }

    /** It leaves out the failure's message, which names the key. */
    @Override
    public void end(@Nullable Throwable failure) {
      if (failure != null) {
        span.setStatus(StatusCode.ERROR).setAttribute("error.type", typeOf(failure));
      }
      span.end();
    }

    private static String typeOf(Throwable failure) {
      if (!(failure instanceof CorralException coded)) {
        return failure.getClass().getName();
      }
      LoaderFailure thrown = coded.loaderFailure();
      return thrown == null ? coded.code().name() : thrown.className();
    }
  }
}
