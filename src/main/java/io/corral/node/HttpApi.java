package io.corral.node;

import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.HEAD;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;

import io.corral.CorralException;
import io.corral.DeadLetters;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.impl.CacheWrites;
import io.corral.impl.Node;
import io.corral.impl.NodeCache;
import io.corral.impl.bus.BusActions;
import io.corral.impl.bus.LettersJson;
import io.corral.impl.bus.ValuesJson;
import io.corral.impl.cache.Content;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.JsonBody;
import io.corral.impl.config.ModeChange;
import io.corral.impl.config.Text;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes of the HTTP API. All event loops share one instance. */
final class HttpApi {
  private static final Logger LOG = System.getLogger(HttpApi.class.getName());
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";
  private static final String KEYS_EXAMPLE = "{\"keys\": [\"42\"]}";
  private static final String INVALIDATION_EXAMPLE = "{\"tags\": [\"brand:7\"]}";
  private static final String MODE_EXAMPLE = "{\"mode\": \"bypass\"}";

  /** Answers a request, or fails or throws with what to answer. */
  private interface Action {
    Future<?> serve(RoutingContext context);
  }

  private final Access access;
  private final Readiness readiness;
  private final PrometheusMeterRegistry metrics;
  private final StatusPage page = new StatusPage();
  private final Bodies bodies = Bodies.forThisHeap();
  private final ValuesJson values = ValuesJson.forThisHeap();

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
    serve(
        router.routeWithRegex("(?s)/v1/caches/[^/]+/dead-letters/.*"),
        Map.of(
            POST,
            context -> retry(context, keyOf(context)),
            DELETE,
            context -> discard(context, keyOf(context))));
    serve(
        router.routeWithRegex("/v1/caches/[^/]+/dead-letters"),
        Map.of(
            GET,
            this::listLetters,
            POST,
            context -> retry(context, null),
            DELETE,
            context -> discard(context, null)));
    serve(router.routeWithRegex("/v1/caches/[^/]+/get-all"), Map.of(POST, this::getAll));
    serve(router.routeWithRegex("/v1/caches/[^/]+/warm"), Map.of(POST, this::warm));
    serve(router.routeWithRegex("/v1/caches/[^/]+/top"), Map.of(GET, this::top));
    serve(router.routeWithRegex("(?s)/v1/caches/[^/]+/copies/.*"), Map.of(GET, this::inspect));
    serve(router.route("/v1/invalidations"), Map.of(POST, this::invalidate));
    serve(router.route("/v1/mode"), Map.of(PUT, this::setMode));
    serve(router.route("/v1/status"), Map.of(GET, this::status));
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

  private Future<?> listLetters(RoutingContext context) {
    return cacheOf(context)
        .writes()
        .letters(QueryString.only(context.request(), "after"))
        .map(letters -> sendJson(context, LettersJson.of(letters)));
  }

  private Future<?> retry(RoutingContext context, @Nullable List<String> keys) {
    return BusActions.retry(lettersOf(context), keys).map(count -> sendJson(context, count));
  }

  private Future<?> discard(RoutingContext context, @Nullable List<String> keys) {
    return BusActions.discard(lettersOf(context), keys).map(count -> sendJson(context, count));
  }

  /** A key in a query or a body would otherwise be ignored, and all letters would go. */
  private DeadLetters lettersOf(RoutingContext context) {
    HttpServerRequest request = context.request();
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (request.query() != null
        || request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
        || (length != null && !length.equals("0"))) {
      throw new CorralException(
          ErrorCode.BAD_REQUEST,
          "this takes no query or body; name one letter as dead-letters/{key}");
    }
    return cacheOf(context).writes().deadLetters();
  }

  private static List<String> keyOf(RoutingContext context) {
    return List.of(EntryPath.parse(context.request().path()).key());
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
    return readiness.node().status().map(status -> sendJson(context, status));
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
    if (!readiness.isReady()) {
      String state = readiness.isStopping() ? "stopping" : "still starting";
      throw new CorralException(ErrorCode.OVERLOADED, "this node is " + state);
    }
    return sendJson(context, JsonObject.of("status", "ready"));
  }

  private static Future<?> sendNothing(RoutingContext context) {
    return context.response().setStatusCode(204).end();
  }

  private static Future<?> sendJson(RoutingContext context, JsonObject json) {
    return context
        .response()
        .putHeader(HttpHeaders.CONTENT_TYPE, MediaTypes.JSON)
        .end(json.encodePrettily() + "\n")
        .otherwiseEmpty();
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
        .putHeader(HttpHeaders.CACHE_CONTROL, "no-store")
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader("Content-Security-Policy", "sandbox; default-src 'none'")
        .putHeader("X-Frame-Options", "DENY")
        .putHeader("Cross-Origin-Resource-Policy", "same-origin");
    context.next();
  }

  private static void serve(Route route, Map<HttpMethod, Action> actions) {
    TreeSet<String> methods = new TreeSet<>();
    actions.keySet().forEach(method -> methods.add(method.name()));
    if (actions.containsKey(GET)) {
      methods.add(HEAD.name());
    }
    String allowed = String.join(", ", methods);
    route
        .useNormalizedPath(false)
        .handler(
            context -> {
              HttpMethod method = context.request().method();
              Action action = actions.get(method.equals(HEAD) ? GET : method);
              if (action == null) {
                Problem.methodNotAllowed(
                        "the method is " + Text.quote(method.name()) + "; use " + allowed)
                    .send(context.response().putHeader(HttpHeaders.ALLOW, allowed));
              } else {
                action.serve(context).onFailure(context::fail);
              }
            });
  }

  private static void unknownRoute(RoutingContext context) {
    Problem.unknownRoute(
            Text.quote(context.request().path())
                + " is unknown; the paths are /v1/caches/{cache}/entries/{key},"
                + " /v1/caches/{cache}/dead-letters, /v1/caches/{cache}/top,"
                + " /v1/caches/{cache}/copies/{key},"
                + " /v1/caches/{cache}/get-all, /v1/caches/{cache}/warm, /v1/invalidations,"
                + " /v1/mode, /v1/status, /metrics, /health/live and /health/ready")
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
