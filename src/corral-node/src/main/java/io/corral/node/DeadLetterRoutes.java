package io.corral.node;

import static io.corral.node.Routes.sendJson;
import static io.corral.node.Routes.serve;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;

import io.corral.CorralException;
import io.corral.DeadLetters;
import io.corral.ErrorCode;
import io.corral.impl.bus.BusActions;
import io.corral.impl.bus.LettersJson;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.wiring.CacheWrites;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The routes that list, retry and discard a cache's dead letters. */
final class DeadLetterRoutes {
  private final Readiness readiness;

  DeadLetterRoutes(Readiness readiness) {
    this.readiness = readiness;
  }

  void addTo(Router router) {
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
            this::list,
            POST,
            context -> retry(context, null),
            DELETE,
            context -> discard(context, null)));
  }

  private Future<?> list(RoutingContext context) {
    return writesOf(context)
        .letters(QueryString.only(context.request(), "after"))
        .map(letters -> sendJson(context, LettersJson.of(letters, JsonValues.FOR_TEXT)));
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
    return writesOf(context).deadLetters();
  }

  private static List<String> keyOf(RoutingContext context) {
    return List.of(EntryPath.parse(context.request().path()).key());
  }

  private CacheWrites writesOf(RoutingContext context) {
    return readiness.node().cache(EntryPath.cacheOf(context.request().path())).writes();
  }
}
