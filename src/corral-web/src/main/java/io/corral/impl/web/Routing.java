package io.corral.impl.web;

import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.HEAD;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Text;
import io.corral.impl.http.Stalls;
import io.corral.impl.request.Failures;
import io.corral.spi.Reservation;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.RoutingContext;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.TreeSet;

/** How a route of the HTTP API picks its action by the method, and answers. */
public final class Routing {
  private static final Logger LOG = System.getLogger(Routing.class.getName());

  /** Answers a request, or fails or throws with what to answer. */
  public interface Endpoint {
    Future<?> serve(RoutingContext context);
  }

  private Routing() {}

  static void serve(Route route, Map<HttpMethod, Endpoint> actions) {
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
              Endpoint action = actions.get(method.equals(HEAD) ? GET : method);
              if (action == null) {
                Problem.methodNotAllowed(
                        "the method is " + Text.quote(method.name()) + "; use " + allowed)
                    .send(context.response().putHeader(HttpHeaders.ALLOW, allowed));
              } else {
                // Not context.fail, which an application's own handlers would answer.
                Future.succeededFuture(context)
                    .compose(action::serve)
                    .onFailure(failure -> sendFailure(context, failure));
              }
            });
  }

  /** Holds room for the request itself until it is answered. */
  public static Future<?> holding(Reservation room, Endpoint endpoint, RoutingContext context) {
    room.resize(Stalls.costOf(context.request()));
    return Future.succeededFuture(context).compose(endpoint::serve).andThen(ended -> room.close());
  }

  /** Over HTTP/2, a request that has ended cannot be resumed. */
  static void resume(HttpServerRequest request) {
    if (!request.isEnded()) {
      request.resume();
    }
  }

  /** The path as it was sent, from where the routes are mounted. The router matches on the same. */
  static String pathOf(RoutingContext context) {
    String path = context.request().path();
    String mount = context.mountPoint();
    return mount == null ? path : path.substring(mount.length() - (mount.endsWith("/") ? 1 : 0));
  }

  static CorralException badRequest(String message) {
    return new CorralException(ErrorCode.BAD_REQUEST, message);
  }

  static void sendFailure(RoutingContext context, Throwable failure) {
    if (failure instanceof CorralException e) {
      Problem.of(e.code(), Failures.detailOf(e)).send(context.response());
    } else {
      LOG.log(Level.ERROR, "A request failed unexpectedly", failure);
      Problem.internal().send(context.response());
    }
  }

  static Future<?> sendNothing(RoutingContext context) {
    return context.response().setStatusCode(204).end();
  }

  public static Future<?> sendJson(RoutingContext context, JsonObject json) {
    context.response().putHeader(HttpHeaders.CONTENT_TYPE, MediaTypes.JSON);
    return Stalls.endSmall(context.request(), (json.encodePrettily() + "\n").getBytes(UTF_8));
  }
}
