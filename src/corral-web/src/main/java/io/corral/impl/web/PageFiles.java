package io.corral.impl.web;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toUnmodifiableMap;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** The files of the status page, for any server. They hold no data, and so need no token. */
public final class PageFiles {
  /** 'self' takes in cached scripts too, so no string may become markup or a script's address. */
  public static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " worker-src 'none'; form-action 'none'; require-trusted-types-for 'script';"
          + " trusted-types 'none'";

  private static final String INDEX = "index.html";
  private static final List<String> FILES =
      List.of(
          INDEX,
          "page.css",
          "icon.svg",
          "api.js",
          "audit.js",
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

  /** One of them. */
  public record Asset(String type, byte[] bytes) {}

  private PageFiles() {}

  /** By their paths, of which the page's own is {@code /}. */
  public static Map<String, Asset> read() {
    return FILES.stream().collect(toUnmodifiableMap(PageFiles::pathOf, PageFiles::read));
  }

  private static String pathOf(String file) {
    return file.equals(INDEX) ? "/" : "/page/" + file;
  }

  private static Asset read(String file) {
    String type = requireNonNull(TYPES.get(file.substring(file.indexOf('.') + 1)));
    try (InputStream in = PageFiles.class.getResourceAsStream("page/" + file)) {
      return new Asset(type, requireNonNull(in, file).readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
