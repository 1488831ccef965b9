package io.corral.impl.postgres;

import io.corral.impl.config.Limits;
import io.corral.impl.config.RedisUrl;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL URL. It may hold a password, so no error here quotes it. */
public record PostgresUrl(
    String host, int port, String database, @Nullable String user, @Nullable String password) {
  // As in a Redis URL, the last @ ends the password.
  private static final Pattern FORM =
      Pattern.compile(
          "postgres(?:ql)?://(?:(?<user>[^:]*)(?::(?<password>.*))?@)?"
              + "(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?/(?<db>[\\w.$-]{1,63})",
          Pattern.CASE_INSENSITIVE);

  public static PostgresUrl parse(String url) {
    if (url.contains("?")) {
      throw new IllegalArgumentException(
          "url has a ?; it takes no parameters, so use the options tls, user and password, and"
              + " write a ? in a password as %3F");
    }
    Matcher parts = FORM.matcher(url.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "url is not a PostgreSQL URL; write it as postgresql://user@host:5432/database");
    }
    int port = parts.group("port") == null ? 5432 : Integer.parseInt(parts.group("port"));
    return new PostgresUrl(
        parts.group("host"),
        Limits.between("url port", port, 1, 65_535),
        parts.group("db"),
        RedisUrl.decode("url", parts.group("user")),
        RedisUrl.decode("url", parts.group("password")));
  }

  /** The URL without user or password. */
  @Override
  public String toString() {
    return "postgresql://" + host + ":" + port + "/" + database;
  }
}
