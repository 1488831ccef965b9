package io.corral.outbox;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.KeyType;
import io.corral.testing.PostgresServer;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnection;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.io.IOException;
import java.time.LocalDate;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A trigger names a typed key by casting its columns to text. */
@Tag("slow")
class KeyTextsTest {
  private record Inner(String text, int number) {}

  private record Key(long id, UUID uuid, boolean flag, LocalDate day, String text, Inner inner) {}

  /** Null, the empty text, and each of the first characters and some wide spaces within a text. */
  private static final String KEYS =
      """
      SELECT *, ROW(id, uuid, flag, day, text, ROW(text, n))::text AS key
      FROM (SELECT generate_series(-1, 255) UNION VALUES (8195), (12288), (128512)) AS numbers (n),
        LATERAL (SELECT n * 70000000000000 AS id, md5(n::text)::uuid AS uuid, n % 2 = 0 AS flag,
          date '0987-06-05' + n * 20 AS day,
          CASE n WHEN -1 THEN NULL WHEN 0 THEN '' ELSE 'a' || chr(n) END AS text) AS parts
      """;

  @Test
  void recordsTextIsThatOfItsRow() throws IOException {
    KeyType<Key> type = KeyType.of(Key.class);
    Vertx vertx = Vertx.vertx();
    try (PostgresServer postgres = new PostgresServer()) {
      PgConnection connection = postgres.connect(vertx, "postgres");
      RowSet<Row> rows = result(connection.preparedQuery(KEYS).execute());
      result(connection.close());

      assertThat(rows).hasSize(260);
      for (Row row : rows) {
        Key key =
            new Key(
                row.getLong("id"),
                row.getUUID("uuid"),
                row.getBoolean("flag"),
                row.getLocalDate("day"),
                row.getString("text"),
                new Inner(row.getString("text"), row.getInteger("n")));
        assertThat(type.text(key)).isEqualTo(row.getString("key"));
        assertThat(type.parse(row.getString("key"))).isEqualTo(key);
      }
    } finally {
      result(vertx.close());
    }
  }
}
