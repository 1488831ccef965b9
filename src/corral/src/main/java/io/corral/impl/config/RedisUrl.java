package io.corral.impl.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Redis URL, taken apart here so that its password never reaches the client library, whose errors
 * quote the URL. For the same reason, no error here does.
 */
public record RedisUrl(
    boolean tls,
    String host,
    int port,
    int database,
    @Nullable String user,
    @Nullable String password) {
  // Not java.net.URI, which refuses the underscores of container names. The last @ ends the
  // password.
  private static final Pattern FORM =
      Pattern.compile(
          "(?<scheme>rediss?)://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?(?:/(?<db>\\d{1,5})?)?",
          Pattern.CASE_INSENSITIVE);

  public static RedisUrl parse(String name, String url) {
    Matcher parts = FORM.matcher(url.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          name
              + " is not a Redis URL; write it as redis://host:6379 or redis://:password@host:6379/0");
    }
    int port = parts.group("port") == null ? 6379 : Integer.parseInt(parts.group("port"));
    return new RedisUrl(
        parts.group("scheme").equalsIgnoreCase("rediss"),
        parts.group("host"),
        Limits.between(name + " port", port, 1, 65_535),
        parts.group("db") == null ? 0 : Integer.parseInt(parts.group("db")),
        decode(name, parts.group("user")),
        decode(name, parts.group("password")));
  }

  /** Undoes the percent-encoding of a user or a password. */
  public static @Nullable String decode(String name, @Nullable String part) {
    if (part == null || part.isEmpty()) {
      return null;
    }
    try {
      return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          name + " has a stray % in its user or password; write it as %25");
    }
  }

  /** Another server, to be reached in the same way. */
  public RedisUrl at(String otherHost, int otherPort) {
    boolean bareIpv6 = otherHost.contains(":") && !otherHost.startsWith("[");
    return new RedisUrl(
        tls, bareIpv6 ? "[" + otherHost + "]" : otherHost, otherPort, database, null, null);
  }

  public RedisUrl withTls() {
    return new RedisUrl(true, host, port, database, user, password);
  }

  public RedisUrl withDatabase(int other) {
    return new RedisUrl(tls, host, port, other, user, password);
  }

  /** The URL without user or password. */
  @Override
  public String toString() {
    return (tls ? "rediss://" : "redis://")
        + host
        + ":"
        + port
        + (database == 0 ? "" : "/" + database);
  }
}
