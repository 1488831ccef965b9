package io.corral.impl.web;

import static io.corral.impl.web.Routing.sendJson;
import static io.corral.impl.web.Routing.serve;
import static io.vertx.core.http.HttpMethod.DELETE;
import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.POST;

import io.corral.CorralException;
import io.corral.DeadLetters;
import io.corral.ErrorCode;
import io.corral.impl.bus.BusActions;
import io.corral.spi.RawCache;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes that list, retry and discard a cache's dead letters. */
final class DeadLetterRoutes {
  private final Function<RoutingContext, RawCache> cacheOf;

  DeadLetterRoutes(Function<RoutingContext, RawCache> cacheOf) {
    this.cacheOf = cacheOf;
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
    return cacheOf
        .apply(context)
        .deadLettersAsJson(QueryString.only(context.request(), "after"))
        .map(letters -> sendJson(context, letters));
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
    if (request.query() != null || Bodies.isIn(request)) {
      throw new CorralException(
          ErrorCode.BAD_REQUEST,
          "this takes no query or body; name one letter as dead-letters/{key}");
    }
    return cacheOf.apply(context).deadLetters();
  }

  private static List<String> keyOf(RoutingContext context) {
    return List.of(EntryPath.parse(Routing.pathOf(context)).key());
  }
}
