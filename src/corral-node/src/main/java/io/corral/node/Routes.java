package io.corral.node;

import static io.vertx.core.http.HttpMethod.GET;
import static io.vertx.core.http.HttpMethod.HEAD;

import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Text;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.TreeSet;

/** How a route of the HTTP API picks its action by the method, and answers. */
final class Routes {
  /** Answers a request, or fails or throws with what to answer. */
  interface Action {
    Future<?> serve(RoutingContext context);
  }

  private Routes() {}

  static void serve(Route route, Map<HttpMethod, Action> actions) {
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

  static Future<?> sendNothing(RoutingContext context) {
    return context.response().setStatusCode(204).end();
  }

  static Future<?> sendJson(RoutingContext context, JsonObject json) {
    return context
        .response()
        .putHeader(HttpHeaders.CONTENT_TYPE, MediaTypes.JSON)
        .end(json.encodePrettily() + "\n")
        .otherwiseEmpty();
  }
}
