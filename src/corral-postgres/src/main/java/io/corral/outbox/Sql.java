package io.corral.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.HexFormat;
import java.util.UUID;

/** Writes values into statements, since those of a {@link Session} take no parameters. */
final class Sql {
  private Sql() {}

  /** Puts in a schema's name, which the options have checked. */
  static String in(String schema, String sql) {
    return sql.replace("{schema}", '"' + schema + '"');
  }

  /** As hexadecimal digits, so that no character and no setting of the server needs escaping. */
  static String text(String text) {
    return "convert_from(decode('"
        + HexFormat.of().formatHex(text.getBytes(UTF_8))
        + "', 'hex'), 'UTF8')";
  }

  static String texts(Collection<String> texts) {
    return texts.stream().map(Sql::text).collect(joining(", ", "ARRAY[", "]::text[]"));
  }

  static String ids(Collection<UUID> ids) {
    return ids.stream().map(UUID::toString).collect(joining(",", "'{", "}'::uuid[]"));
  }
}
