package io.corral.impl.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A loader's URL, in which {@code {key}} stands for the key. No error here shows the URL. */
public final class UrlTemplate {
  private static final String KEY = "{key}";
  private static final Pattern FORM =
      Pattern.compile("(?i:https?)://(?<authority>[^/?#]+)[/?][^#]*");
  private static final Pattern DOT_SEGMENT = Pattern.compile("^[^?]*?/\\.{1,2}(?:[/?]|$)");
  private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");
  private static final Pattern HEADER_VALUE = Pattern.compile("(?:[!-~][\\t -~]*)?");

  private UrlTemplate() {}

  public static void check(String template) {
    Matcher parts = FORM.matcher(template);
    if (!parts.matches() || !template.contains(KEY) || parts.group("authority").contains(KEY)) {
      throw new IllegalArgumentException(
          "url must have {key} in its path or query, such as http://127.0.0.1:9000/products/{key}");
    }
    if (parts.group("authority").contains("@")) {
      throw new IllegalArgumentException("url holds a user; send an Authorization header instead");
    }
    try {
      Limits.between("url port", URI.create(expand(template, "k")).toURL().getPort(), -1, 65_535);
    } catch (IllegalArgumentException | IOException e) {
      throw new IllegalArgumentException(
          "url is malformed; check its port, and percent-encode spaces and other such characters");
    }
  }

  public static void checkHeader(String name, String value) {
    if (!HEADER_NAME.matcher(name).matches() || !HEADER_VALUE.matcher(value).matches()) {
      throw new IllegalArgumentException(
          "headers." + Text.escape(name) + " has a character that an HTTP header cannot hold");
    }
  }

  /** Puts the key in, percent-encoded once, so that it can change nothing else in the URL. */
  public static String expand(String template, String key) {
    String url = template.replace(KEY, encode(key));
    // Encoding does not help here: servers read %2E%2E as "..", too.
    if (DOT_SEGMENT.matcher(url).find()) {
      throw new IllegalArgumentException(
          "key " + Text.quote(key) + " would name another path of the origin's URL");
    }
    return url;
  }

  /** As one segment of a path, or one value of a query. */
  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A");
  }

  /** The template without its query, where tokens are often put. */
  public static String masked(String template) {
    int query = template.indexOf('?');
    return query < 0 ? template : template.substring(0, query + 1) + Secrets.MASK;
  }
}
