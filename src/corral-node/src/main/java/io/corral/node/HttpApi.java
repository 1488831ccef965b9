package io.corral.node;

import static io.corral.node.Routes.sendJson;
import static io.corral.node.Routes.sendNothing;
import static io.corral.node.Routes.serve;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.impl.bus.BusActions;
import io.corral.impl.bus.ValuesJson;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Text;
import io.corral.impl.http.Downstream;
import io.corral.impl.request.JsonBody;
import io.corral.impl.request.ModeChange;
import io.corral.impl.value.Content;
import io.corral.impl.wiring.CacheWrites;
import io.corral.impl.wiring.Node;
import io.corral.impl.wiring.NodeCache;
import io.corral.node.view.ClusterStatus;
import io.corral.node.view.Health;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.function.Function;

/** The routes of the HTTP API. All event loops share one instance. */
final class HttpApi {
  private static final Logger LOG = System.getLogger(HttpApi.class.getName());
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
  private static final String MISSING = "/v1/missing/";
  private static final String KEYS_EXAMPLE = "{\"keys\": [\"42\"]}";
  private static final String INVALIDATION_EXAMPLE = "{\"tags\": [\"brand:7\"]}";
  private static final String MODE_EXAMPLE = "{\"mode\": \"bypass\"}";

  private final Access access;
  private final Readiness readiness;
  private final PrometheusMeterRegistry metrics;
  private final StatusPage page = new StatusPage();
  private final Bodies bodies = Bodies.forThisHeap();
  private final ValuesJson values = ValuesJson.forThisHeap(JsonValues.FOR_TEXT);

  HttpApi(HttpOptions options, Readiness readiness, PrometheusMeterRegistry metrics) {
    this.access = new Access(options);
    this.readiness = readiness;
    this.metrics = metrics;
  }

  Router router(Vertx vertx) {
    Router router = Router.router(vertx);
    router.route().handler(HttpApi::addSafeHeaders).handler(access::refuseWebPages);
    serve(router.route("/health/live"), Map.of(GET, HttpApi::live));
    serve(router.route("/health/ready"), Map.of(GET, this::ready));
    serve(router.routeWithRegex(page.pattern()), Map.of(GET, page::send));
    router.route().handler(access::requireToken);
    serve(
        router.routeWithRegex(EntryPath.PATTERN),
        Map.of(GET, this::get, PUT, this::put, DELETE, this::delete));
    new DeadLetterRoutes(readiness).addTo(router);
    serve(router.routeWithRegex("/v1/caches/[^/]+/get-all"), Map.of(POST, this::getAll));
    serve(router.routeWithRegex("/v1/caches/[^/]+/warm"), Map.of(POST, this::warm));
    serve(router.routeWithRegex("/v1/caches/[^/]+/top"), Map.of(GET, this::top));
    serve(router.routeWithRegex("(?s)/v1/caches/[^/]+/copies/.*"), Map.of(GET, this::inspect));
    serve(router.route("/v1/invalidations"), Map.of(POST, this::invalidate));
    serve(router.route("/v1/mode"), Map.of(PUT, this::setMode));
    serve(router.route("/v1/status"), Map.of(GET, this::status));
    serve(router.routeWithRegex(MISSING + "[^/]+"), Map.of(DELETE, this::dismiss));
    serve(router.route("/metrics"), Map.of(GET, this::scrape));
    router.route().handler(HttpApi::unknownRoute).failureHandler(HttpApi::failed);
    return router;
  }

  private Future<?> get(RoutingContext context) {
    EntryPath path = EntryPath.parse(context.request().path());
    return readiness
        .node()
        .cache(path.cache())
        .respond(context.request(), path.key(), () -> absent(path));
  }

  private Future<?> delete(RoutingContext context) {
    EntryPath path = EntryPath.parse(context.request().path());
    Future<Void> done =
        QueryString.flag(context.request(), "remove")
            ? cacheOf(context).writes().remove(path.key())
            : readiness.node().invalidate(new Invalidation().key(path.cache(), path.key()));
    return done.map(confirmed -> sendNothing(context));
  }

  private Future<?> put(RoutingContext context) {
    String key = EntryPath.parse(context.request().path()).key();
    CacheWrites writes = cacheOf(context).writes();
    return bodies
        .readContent(context.vertx(), context.request(), content -> writes.putContent(key, content))
        .map(confirmed -> sendNothing(context));
  }

  private Future<?> getAll(RoutingContext context) {
    NodeCache cache = cacheOf(context);
    return withBody(context, KEYS_EXAMPLE, body -> cache.getAllContent(BusActions.keysOf(body)))
        .compose(found -> context.vertx().executeBlocking(() -> values.of(found).toBuffer(), false))
        .map(
            json ->
                context.response().putHeader(HttpHeaders.CONTENT_TYPE, MediaTypes.JSON).end(json));
  }

  private Future<?> warm(RoutingContext context) {
    NodeCache cache = cacheOf(context);
    return withBody(context, KEYS_EXAMPLE, body -> cache.warm(BusActions.keysOf(body)))
        .map(warmed -> sendNothing(context));
  }

  private Future<?> invalidate(RoutingContext context) {
    Node node = readiness.node();
    return withBody(context, INVALIDATION_EXAMPLE, body -> node.invalidate(new Invalidation(body)))
        .map(confirmed -> sendNothing(context));
  }

  private Future<?> setMode(RoutingContext context) {
    Node node = readiness.node();
    return withBody(context, MODE_EXAMPLE, body -> node.setMode(ModeChange.of(body)))
        .map(confirmed -> sendNothing(context));
  }

  private NodeCache cacheOf(RoutingContext context) {
    return readiness.node().cache(EntryPath.cacheOf(context.request().path()));
  }

  private <T> Future<T> withBody(
      RoutingContext context, String example, Function<JsonObject, Future<T>> use) {
    return bodies.read(
        context.vertx(), context.request(), body -> use.apply(JsonBody.parse(body, example)));
  }

  private Future<?> status(RoutingContext context) {
    return readiness
        .node()
        .status()
        .map(status -> status.put("findings", Health.findingsOf(new ClusterStatus(status))))
        .map(status -> sendJson(context, status));
  }

  private Future<?> dismiss(RoutingContext context) {
    return readiness
        .node()
        .dismiss(context.request().path().substring(MISSING.length()))
        .map(dismissed -> sendNothing(context));
  }

  private Future<?> top(RoutingContext context) {
    return readiness
        .node()
        .top(EntryPath.cacheOf(context.request().path()))
        .map(top -> sendJson(context, top));
  }

  private Future<?> inspect(RoutingContext context) {
    EntryPath path = EntryPath.parse(context.request().path());
    return readiness
        .node()
        .inspect(path.cache(), path.key())
        .map(copies -> sendJson(context, copies));
  }

  private Future<?> scrape(RoutingContext context) {
    return context
        .vertx()
        .executeBlocking(() -> metrics.scrape(PROMETHEUS_TEXT), false)
        .map(text -> context.response().putHeader("Content-Type", PROMETHEUS_TEXT).end(text));
  }

  private static Future<?> live(RoutingContext context) {
    return sendJson(context, JsonObject.of("status", "live"));
  }

  private Future<?> ready(RoutingContext context) {
    readiness.require();
    return sendJson(context, JsonObject.of("status", "ready"));
  }

  private static Content absent(EntryPath path) {
    return Problem.of(
            ErrorCode.ABSENT,
            "cache " + path.cache() + " has no value for " + Text.quote(path.key()))
        .toContent();
  }

  /**
   * No cache on the way may keep an answer, unless it is a value whose cache says so. A cached page
   * must not run as this node's own, nor a cached script in another site's page.
   */
  private static void addSafeHeaders(RoutingContext context) {
    context
        .response()
        .putHeader(HttpHeaders.CACHE_CONTROL, Downstream.UNSTORABLE)
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader("Content-Security-Policy", "sandbox; default-src 'none'")
        .putHeader("X-Frame-Options", "DENY")
        .putHeader("Cross-Origin-Resource-Policy", "same-origin");
    context.next();
  }

  private static void unknownRoute(RoutingContext context) {
    Problem.unknownRoute(
            Text.quote(context.request().path())
                + " is unknown; the paths are /v1/caches/{cache}/entries/{key},"
                + " /v1/caches/{cache}/dead-letters, /v1/caches/{cache}/top,"
                + " /v1/caches/{cache}/copies/{key},"
                + " /v1/caches/{cache}/get-all, /v1/caches/{cache}/warm, /v1/invalidations,"
                + " /v1/mode, /v1/status, /v1/missing/{node}, /metrics,"
                + " /health/live and /health/ready")
        .send(context.response());
  }

  private static void failed(RoutingContext context) {
    if (context.failure() instanceof CorralException e) {
      Problem.of(e.code(), Text.reason(e)).send(context.response());
    } else if (context.statusCode() < 500) {
      Problem.of(ErrorCode.BAD_REQUEST, "the request needs a valid path and Host header")
          .send(context.response());
    } else {
      LOG.log(Level.ERROR, "A request failed unexpectedly", context.failure());
      Problem.internal().send(context.response());
    }
  }
}
