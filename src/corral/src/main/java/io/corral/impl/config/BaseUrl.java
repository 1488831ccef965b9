package io.corral.impl.config;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The URL of a server, to which paths are added. It has no user, query or fragment. */
public final class BaseUrl {
  public static final Pattern FORM =
      Pattern.compile(
          "https?://(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/[\\w./~-]*)?");

  private BaseUrl() {}

  public static String withoutLastSlashes(String url) {
    return url.replaceFirst("/+$", "");
  }

  /** Of a URL that has the form. */
  public static String hostOf(String url) {
    return partsOf(url).group("host");
  }

  /** The same, or -1 if it has none. */
  public static int portOf(String url) {
    String port = partsOf(url).group("port");
    return port == null ? -1 : Integer.parseInt(port);
  }

  public static String withHost(String url, String host) {
    Matcher parts = partsOf(url);
    return url.substring(0, parts.start("host")) + host + url.substring(parts.end("host"));
  }

  private static Matcher partsOf(String url) {
    Matcher parts = FORM.matcher(url);
    if (!parts.matches()) {
      throw new IllegalArgumentException("not the URL of a server");
    }
    return parts;
  }
}
