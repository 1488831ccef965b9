package io.corral.impl.config;

import java.util.regex.Pattern;

/** The URL of a server, to which paths are added. It has no user, query or fragment. */
public final class BaseUrl {
  public static final Pattern FORM = withHostName("[\\w.-]+");

  /** For the JDK's HTTP client, which takes no underscore in a host's name. */
  public static final Pattern STRICT_FORM = withHostName("[A-Za-z0-9.-]+");

  private BaseUrl() {}

  public static String withoutLastSlashes(String url) {
    return url.replaceFirst("/+$", "");
  }

  private static Pattern withHostName(String name) {
    return Pattern.compile(
        "https?://(?:" + name + "|\\[[\\p{XDigit}:.]+])(?::\\d{1,5})?(?:/[\\w./~-]*)?");
  }
}
