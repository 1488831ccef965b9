package io.corral.impl.web;

import io.corral.CorralException;
import io.corral.impl.config.Text;
import io.vertx.core.http.HttpServerRequest;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads a query that may have one parameter. A mistyped one is refused, never ignored. */
final class QueryString {
  private QueryString() {}

  static @Nullable String only(HttpServerRequest request, String name) {
    String query = request.query();
    if (query == null || query.isEmpty()) {
      return null;
    }
    if (!query.startsWith(name + "=") || query.contains("&")) {
      throw refusal(query, name + "=VALUE");
    }
    return query.substring(name.length() + 1);
  }

  static boolean flag(HttpServerRequest request, String name) {
    String value = Objects.requireNonNullElse(only(request, name), "false");
    if (!value.equals("true") && !value.equals("false")) {
      throw refusal(request.query(), name + "=true");
    }
    return value.equals("true");
  }

  private static CorralException refusal(String query, String allowed) {
    return Routing.badRequest("the query is " + Text.quote(query) + "; this takes only " + allowed);
  }
}
