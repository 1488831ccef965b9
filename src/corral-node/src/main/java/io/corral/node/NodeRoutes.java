package io.corral.node;

import static io.corral.impl.web.Routing.sendJson;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.Corral;
import io.corral.impl.web.HttpApi;
import io.corral.spi.RunningNode;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The HTTP API, with what only a standalone node serves: its probes and its metrics. */
record NodeRoutes(
    HttpApi api,
    Runnable requireReady,
    Supplier<@Nullable Corral> started,
    PrometheusMeterRegistry metrics) {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  Router router(Vertx vertx) {
    return api.router(
        vertx,
        Map.of("/health/live", NodeRoutes::live, "/health/ready", this::ready),
        Map.of("/metrics", this::scrape));
  }

  private static Future<?> live(RoutingContext context) {
    return sendJson(context, JsonObject.of("status", "live"));
  }

  private Future<?> ready(RoutingContext context) {
    requireReady.run();
    return sendJson(context, JsonObject.of("status", "ready"));
  }

  private Future<?> scrape(RoutingContext context) {
    return context
        .vertx()
        .executeBlocking(() -> metrics.scrape(PROMETHEUS_TEXT).getBytes(UTF_8), false)
        .compose(text -> send(context, text));
  }

  /** A node that is still starting has no budget to charge. */
  private Future<Void> send(RoutingContext context, byte[] text) {
    Corral node = started.get();
    return node != null
        ? RunningNode.of(node).send(context.request(), PROMETHEUS_TEXT, text)
        : context
            .response()
            .putHeader("Content-Type", PROMETHEUS_TEXT)
            .end(Buffer.buffer(text))
            .otherwiseEmpty();
  }
}
