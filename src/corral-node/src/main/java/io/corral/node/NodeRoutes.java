package io.corral.node;

import static io.corral.impl.web.Routing.sendJson;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.Corral;
import io.corral.impl.http.Stalls;
import io.corral.impl.vertx.SharedCall;
import io.corral.impl.web.HttpApi;
import io.corral.impl.web.Routing;
import io.corral.spi.RunningNode;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The HTTP API, with what only a standalone node serves: its probes and its metrics. */
final class NodeRoutes {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private final HttpApi api;
  private final Runnable requireReady;
  private final Supplier<@Nullable Corral> started;

  /** With many caches, each text takes megabytes. */
  private final SharedCall<byte[]> scrapes;

  NodeRoutes(
      Vertx vertx,
      HttpApi api,
      Runnable requireReady,
      Supplier<@Nullable Corral> started,
      PrometheusMeterRegistry metrics) {
    this.api = api;
    this.requireReady = requireReady;
    this.started = started;
    this.scrapes =
        new SharedCall<>(
            () ->
                vertx.executeBlocking(
                    () -> metrics.scrape(PROMETHEUS_TEXT).getBytes(UTF_8), false));
  }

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

  /** A node that is still starting has no budget to charge. */
  private Future<?> scrape(RoutingContext context) {
    Corral corral = started.get();
    if (corral == null) {
      context.response().putHeader("Content-Type", PROMETHEUS_TEXT);
      return scrapes.get(context.vertx()).compose(text -> Stalls.endSmall(context.request(), text));
    }
    RunningNode node = RunningNode.of(corral);
    return Routing.holding(
        node.reserveForOperator("metrics"),
        same ->
            scrapes
                .get(context.vertx())
                .compose(text -> node.send(context.request(), PROMETHEUS_TEXT, text)),
        context);
  }
}
