package io.corral.impl.web;

import static java.util.Objects.requireNonNull;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The files of the status page. They hold no data, and so need no token. */
final class StatusPage {
  private static final String INDEX = "index.html";
  private static final List<String> FILES =
      List.of(
          INDEX,
          "page.css",
          "icon.svg",
          "api.js",
          "caches.js",
          "chart.js",
          "dom.js",
          "findings.js",
          "format.js",
          "history.js",
          "hot.js",
          "inspect.js",
          "main.js",
          "memory.js",
          "nodes.js",
          "switch.js",
          "verdict.js");

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "svg", "image/svg+xml");

  /** 'self' takes in cached scripts too, so no string may become markup or a script's address. */
  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " worker-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'; trusted-types 'none'";

  private record Asset(String type, Buffer bytes) {}

  private final Map<String, Asset> byPath =
      FILES.stream().collect(Collectors.toMap(StatusPage::pathOf, StatusPage::read));

  /** Matches the files' paths and no other. */
  String pattern() {
    return byPath.keySet().stream().map(Pattern::quote).collect(Collectors.joining("|"));
  }

  Future<?> send(RoutingContext context) {
    Asset asset = requireNonNull(byPath.get(Routing.pathOf(context)));
    return context
        .response()
        .putHeader(HttpHeaders.CONTENT_TYPE, asset.type())
        .putHeader(HttpHeaders.CONTENT_LENGTH, Integer.toString(asset.bytes().length()))
        .putHeader("Content-Security-Policy", POLICY)
        .putHeader("Cross-Origin-Opener-Policy", "same-origin")
        .end(asset.bytes())
        .otherwiseEmpty();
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

  private static String pathOf(String file) {
    return file.equals(INDEX) ? "/" : "/page/" + file;
  }

  private static Asset read(String file) {
    String type = requireNonNull(TYPES.get(file.substring(file.indexOf('.') + 1)));
    try (InputStream in = StatusPage.class.getResourceAsStream("page/" + file)) {
      return new Asset(type, Buffer.buffer(requireNonNull(in, file).readAllBytes()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
