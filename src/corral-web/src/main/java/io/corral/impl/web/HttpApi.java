package io.corral.impl.web;

import static io.corral.impl.web.Routing.holding;
import static io.corral.impl.web.Routing.pathOf;
import static io.corral.impl.web.Routing.sendJson;
import static io.corral.impl.web.Routing.sendNothing;
import static io.corral.impl.web.Routing.serve;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;
import static io.vertx.core.http.HttpMethod.PUT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.Corral;
import io.corral.CorralException;
import io.corral.DeadLetters;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Text;
import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Health;
import io.corral.impl.http.Downstream;
import io.corral.impl.http.Stalls;
import io.corral.impl.request.LetterRequests;
import io.corral.impl.request.ModeChange;
import io.corral.impl.request.Requests;
import io.corral.impl.vertx.SharedCall;
import io.corral.impl.web.Routing.Endpoint;
import io.corral.spi.RawCache;
import io.corral.spi.RawReads;
import io.corral.spi.Reservation;
import io.corral.spi.RunningNode;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The routes of the HTTP API. Any number of event loops may share one instance. */
public final class HttpApi {
  private static final List<String> PATHS =
      List.of(
          "/v1/caches/{cache}/entries/{key}",
          "/v1/caches/{cache}/dead-letters",
          "/v1/caches/{cache}/top",
          "/v1/caches/{cache}/copies/{key}",
          "/v1/caches/{cache}/get-all",
          "/v1/caches/{cache}/warm",
          "/v1/invalidations",
          "/v1/barrier",
          "/v1/changes/{slot}",
          "/v1/mode",
          "/v1/status",
          "/v1/missing/{node}");
  private static final String CHANGES = "/v1/changes/";
  private static final String MISSING = "/v1/missing/";
  private static final String KEYS_EXAMPLE = "{\"keys\": [\"42\"]}";
  private static final String INVALIDATION_EXAMPLE = "{\"tags\": [\"brand:7\"]}";
  private static final String MODE_EXAMPLE = "{\"mode\": \"bypass\"}";

  private final Access access;
  private final Supplier<Corral> corral;
  private final StatusPage page = new StatusPage();
  private final SharedCall<byte[]> statuses = new SharedCall<>(this::textOfStatus);

  /** The supplier may throw what to answer, as a node does that is still starting. */
  public HttpApi(Access access, Supplier<Corral> corral) {
    this.access = access;
    this.corral = corral;
  }

  /** With more paths to GET: those that need no token, and those that do. */
  public Router router(Vertx vertx, Map<String, Endpoint> open, Map<String, Endpoint> guarded) {
    Router router = Router.router(vertx);
    router
        .route()
        .handler(this::prepare)
        .handler(HttpApi::addSafeHeaders)
        .handler(StatusPage::addSlash)
        .handler(access::refuseStrangers);
    open.forEach((path, endpoint) -> serve(router.route(path), Map.of(GET, endpoint)));
    serve(router.routeWithRegex(page.pattern()), Map.of(GET, page::send));
    router.route().handler(access::requireToken);
    serve(
        router.routeWithRegex(EntryPath.PATTERN),
        Map.of(GET, this::get, PUT, waitingInCache(this::put), DELETE, this::delete));
    serve(
        router.routeWithRegex("(?s)/v1/caches/[^/]+/dead-letters/.*"),
        Map.of(
            POST,
            operating(context -> retry(context, keyOf(context))),
            DELETE,
            operating(context -> discard(context, keyOf(context)))));
    serve(
        router.routeWithRegex("/v1/caches/[^/]+/dead-letters"),
        Map.of(
            GET,
            operating(this::listDeadLetters),
            POST,
            operating(context -> retry(context, null)),
            DELETE,
            operating(context -> discard(context, null))));
    serve(router.routeWithRegex("/v1/caches/[^/]+/get-all"), Map.of(POST, reading(this::getAll)));
    serve(router.routeWithRegex("/v1/caches/[^/]+/warm"), Map.of(POST, reading(this::warm)));
    serve(router.routeWithRegex("/v1/caches/[^/]+/top"), Map.of(GET, operating(this::top)));
    serve(
        router.routeWithRegex("(?s)/v1/caches/[^/]+/copies/.*"),
        Map.of(GET, operating(this::inspect)));
    serve(router.route("/v1/invalidations"), Map.of(POST, this::invalidate));
    serve(router.route("/v1/barrier"), Map.of(POST, this::barrier));
    serve(router.routeWithRegex(CHANGES + "[^/]+"), Map.of(DELETE, operating(this::forgetStream)));
    serve(router.route("/v1/mode"), Map.of(PUT, operating("mode", this::setMode)));
    serve(router.route("/v1/status"), Map.of(GET, operating("status over HTTP", this::status)));
    serve(router.routeWithRegex(MISSING + "[^/]+"), Map.of(DELETE, operating(this::dismiss)));
    guarded.forEach((path, endpoint) -> serve(router.route(path), Map.of(GET, endpoint)));
    List<String> paths = new ArrayList<>(PATHS);
    paths.addAll(new TreeSet<>(guarded.keySet()));
    paths.addAll(new TreeSet<>(open.keySet()));
    router.route().handler(context -> unknownRoute(context, paths)).failureHandler(HttpApi::failed);
    return router;
  }

  private void prepare(RoutingContext context) {
    HttpServerRequest request = context.request();
    Stalls.prepareFor(request);
    if (Stalls.unsentBefore(request) > 0) {
      try {
        node().watchUnsent(request);
      } catch (CorralException stillStarting) {
        Stalls.dropIfStillBehind(request);
      }
    }
    context.next();
  }

  /** Holds the cache's room for the request. A read does so only if it must wait. */
  private Endpoint waitingInCache(Endpoint endpoint) {
    return context -> holding(cacheOf(context).reserve(), endpoint, context);
  }

  /**
   * The same for a cache that only other nodes may declare. Its body waits while they are asked.
   */
  private Endpoint reading(BiFunction<RoutingContext, RawReads, Future<?>> endpoint) {
    return context -> {
      HttpServerRequest request = context.request();
      Future<RawReads> found =
          node().reads(EntryPath.cacheOf(pathOf(context)), Stalls.costOf(request));
      if (!request.isEnded()) {
        request.pause();
      }
      return found
          .compose(cache -> holding(cache.reserve(), same -> endpoint.apply(same, cache), context))
          // A body that stayed unread would block the next request on its connection.
          .onFailure(refusal -> Routing.resume(request));
    };
  }

  private Endpoint operating(Endpoint endpoint) {
    return operating("other", endpoint);
  }

  /** A flood of one kind leaves room for the others. */
  private Endpoint operating(String kind, Endpoint endpoint) {
    return context -> holding(node().reserveForOperator(kind), endpoint, context);
  }

  private Future<?> get(RoutingContext context) {
    EntryPath path = EntryPath.parse(pathOf(context));
    return node()
        .reads(path.cache(), Stalls.costOf(context.request()))
        .compose(cache -> cache.respond(context.request(), path.key(), () -> absent(path)));
  }

  private Future<?> delete(RoutingContext context) {
    EntryPath path = EntryPath.parse(pathOf(context));
    Future<?> done =
        QueryString.flag(context.request(), "remove")
            ? waitingInCache(same -> cacheOf(context).remove(path.key())).serve(context)
            : node()
                .invalidate(
                    new Invalidation().key(path.cache(), path.key()),
                    Stalls.costOf(context.request()));
    return done.map(confirmed -> sendNothing(context));
  }

  private Future<?> put(RoutingContext context) {
    String key = EntryPath.parse(pathOf(context)).key();
    RawCache cache = cacheOf(context);
    return Upload.ofValue(context, cache.reserve(), (type, value) -> cache.put(key, type, value))
        .map(confirmed -> sendNothing(context));
  }

  private Future<?> getAll(RoutingContext context, RawReads cache) {
    return Upload.ofJson(
            context, cache.reserve(), KEYS_EXAMPLE, body -> cache.getAll(Requests.keysOf(body)))
        .compose(json -> cache.send(context.request(), MediaTypes.JSON, json));
  }

  private Future<?> warm(RoutingContext context, RawReads cache) {
    return Upload.ofJson(
            context, cache.reserve(), KEYS_EXAMPLE, body -> cache.warm(Requests.keysOf(body)))
        .map(warmed -> sendNothing(context));
  }

  /** Once its body says which caches it concerns, the invalidation pays for its request. */
  private Future<?> invalidate(RoutingContext context) {
    RunningNode node = node();
    Reservation untilParsed = node.reserve();
    int held = Stalls.costOf(context.request());
    Function<JsonObject, Future<Void>> run =
        body -> {
          untilParsed.close();
          return node.invalidate(new Invalidation(body), held);
        };
    return holding(
            untilParsed,
            same -> Upload.ofJson(context, node.reserve(), INVALIDATION_EXAMPLE, run),
            context)
        .map(confirmed -> sendNothing(context));
  }

  private Future<?> barrier(RoutingContext context) {
    return holding(node().reserve(), same -> corral.get().barrier(), context)
        .map(confirmed -> sendNothing(context));
  }

  private Future<?> forgetStream(RoutingContext context) {
    return node()
        .forgetSource(pathOf(context).substring(CHANGES.length()))
        .map(forgotten -> sendNothing(context));
  }

  private Future<?> setMode(RoutingContext context) {
    Corral node = corral.get();
    return Upload.ofJson(
            context,
            node().reserveForOperator("mode"),
            MODE_EXAMPLE,
            body -> {
              ModeChange change = ModeChange.of(body);
              String cache = change.cache();
              return cache == null
                  ? node.setMode(change.mode())
                  : node.setMode(cache, change.mode());
            })
        .map(confirmed -> sendNothing(context));
  }

  private Future<?> status(RoutingContext context) {
    return statuses
        .get(context.vertx())
        .compose(text -> node().send(context.request(), MediaTypes.JSON, text));
  }

  private Future<byte[]> textOfStatus() {
    return corral
        .get()
        .status()
        .map(
            status ->
                bytesOf(status.put("findings", Health.findingsOf(new ClusterStatus(status)))));
  }

  private Future<?> dismiss(RoutingContext context) {
    return node()
        .dismiss(pathOf(context).substring(MISSING.length()))
        .map(dismissed -> sendNothing(context));
  }

  private Future<?> top(RoutingContext context) {
    return corral
        .get()
        .top(EntryPath.cacheOf(pathOf(context)))
        .compose(top -> sendReport(context, top));
  }

  private Future<?> inspect(RoutingContext context) {
    EntryPath path = EntryPath.parse(pathOf(context));
    return corral
        .get()
        .inspect(path.cache(), path.key())
        .compose(copies -> sendReport(context, copies));
  }

  private Future<?> listDeadLetters(RoutingContext context) {
    RawCache cache = cacheOf(context);
    return cache
        .deadLettersAsJson(QueryString.only(context.request(), "after"))
        .compose(letters -> cache.send(context.request(), MediaTypes.JSON, bytesOf(letters)));
  }

  private Future<?> retry(RoutingContext context, @Nullable List<String> keys) {
    return LetterRequests.retry(lettersOf(context), keys).map(count -> sendJson(context, count));
  }

  private Future<?> discard(RoutingContext context, @Nullable List<String> keys) {
    return LetterRequests.discard(lettersOf(context), keys).map(count -> sendJson(context, count));
  }

  /** A key in a query or a body would otherwise be ignored, and all letters would go. */
  private DeadLetters lettersOf(RoutingContext context) {
    if (context.request().query() != null || Upload.isIn(context.request())) {
      throw Routing.badRequest(
          "this takes no query or body; name one letter as dead-letters/{key}");
    }
    return cacheOf(context).deadLetters();
  }

  private static List<String> keyOf(RoutingContext context) {
    return List.of(EntryPath.parse(pathOf(context)).key());
  }

  private RunningNode node() {
    return RunningNode.of(corral.get());
  }

  private RawCache cacheOf(RoutingContext context) {
    return node().cache(EntryPath.cacheOf(pathOf(context)));
  }

  private Future<Void> sendReport(RoutingContext context, JsonObject report) {
    return node().send(context.request(), MediaTypes.JSON, bytesOf(report));
  }

  private static byte[] bytesOf(JsonObject report) {
    return (report.encodePrettily() + "\n").getBytes(UTF_8);
  }

  private static Buffer absent(EntryPath path) {
    return Problem.of(
            ErrorCode.ABSENT,
            "cache " + path.cache() + " has no value for " + Text.quote(path.key()))
        .body();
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

  private static void unknownRoute(RoutingContext context, List<String> paths) {
    int last = paths.size() - 1;
    String known = String.join(", ", paths.subList(0, last)) + " and " + paths.get(last);
    Problem.unknownRoute(Text.quote(pathOf(context)) + " is unknown; the paths are " + known)
        .send(context.response());
  }

  private static void failed(RoutingContext context) {
    if (context.mountPoint() != null) {
      // The application's own failure, such as that of a sign-in before these routes.
      context.next();
    } else if (context.statusCode() < 500) {
      Problem.of(ErrorCode.BAD_REQUEST, "the request needs a valid path and Host header")
          .send(context.response());
    } else {
      Routing.sendFailure(context, context.failure());
    }
  }
}
