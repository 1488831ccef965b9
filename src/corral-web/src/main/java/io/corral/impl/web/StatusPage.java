package io.corral.impl.web;

import static java.util.Objects.requireNonNull;

import io.corral.impl.http.Stalls;
import io.corral.impl.web.PageFiles.Asset;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Sends the files of the status page. */
final class StatusPage {
  private static final String POLICY =
      PageFiles.POLICY + "; base-uri 'none'; frame-ancestors 'none'";

  private final Map<String, Asset> byPath = PageFiles.read();

  /** Matches the files' paths and no other. */
  String pattern() {
    return byPath.keySet().stream().map(Pattern::quote).collect(Collectors.joining("|"));
  }

  Future<?> send(RoutingContext context) {
    Asset asset = requireNonNull(byPath.get(Routing.pathOf(context)));
    context
        .response()
        .putHeader(HttpHeaders.CONTENT_TYPE, asset.type())
        .putHeader(HttpHeaders.CONTENT_LENGTH, Integer.toString(asset.bytes().length))
        .putHeader("Content-Security-Policy", POLICY)
        .putHeader("Cross-Origin-Opener-Policy", "same-origin");
    return Stalls.endSmall(context.request(), asset.bytes());
  }

  /** The page's URLs are relative, so under {@code /admin} it must be opened as {@code /admin/}. */
  static void addSlash(RoutingContext context) {
    if (context.mountPoint() != null && Routing.pathOf(context).isEmpty()) {
      String path = context.request().path();
      String location = "." + path.substring(path.lastIndexOf('/')) + "/";
      context.response().setStatusCode(308).putHeader(HttpHeaders.LOCATION, location).end();
    } else {
      context.next();
    }
  }
}
