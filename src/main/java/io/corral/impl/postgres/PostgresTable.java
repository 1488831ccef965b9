package io.corral.impl.postgres;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.stream.Collectors.toSet;

import io.corral.Invalidation;
import io.corral.impl.coherence.Loop;
import io.corral.impl.config.JsonBody;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.outbox.Row;
import io.corral.impl.outbox.Table;
import io.corral.outbox.OutboxOptions;
import io.vertx.core.Future;
import io.vertx.core.internal.ContextInternal;
import io.vertx.pgclient.PgConnection;
import io.vertx.sqlclient.RowSet;
import io.vertx.sqlclient.Tuple;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** The table of {@code conf/outbox.sql}, and its notifications. */
final class PostgresTable implements Table {
  private static final int ROWS_A_CLAIM = 500;

  /** A claim's first row may pass this, and then comes alone. */
  private static final long BYTES_A_CLAIM = Sizes.MB;

  private static final long LARGEST_ROW = 8 * Sizes.MB;
  private static final long MOST_BYTES_PARSED_ON_THE_LOOP = 64 * 1024;
  private static final String EXAMPLE = "{\"keys\": {\"product\": [\"42\"]}}";

  // It returns only ids. A server that was sending whole rows to a frozen relay would block, and
  // keep them locked. A row is also due if it is further ahead than any claim could have put it,
  // as after the server's clock was set back.
  private static final String CLAIM_ROWS =
      """
      WITH due AS (
        SELECT id, due_at, octet_length(invalidation) AS bytes FROM {schema}.corral_outbox
        WHERE format = 1 AND set_aside_because IS NULL
          AND (due_at <= now() OR due_at > now() + 2 * $1::float8 * interval '1 second')
        ORDER BY due_at LIMIT $2 FOR UPDATE SKIP LOCKED),
      counted AS (
        SELECT id, row_number() OVER turn AS place, sum(bytes) OVER turn AS bytes FROM due
        WINDOW turn AS (ORDER BY due_at, id))
      UPDATE {schema}.corral_outbox SET due_at = now() + $1::float8 * interval '1 second'
      WHERE id = ANY (ARRAY(SELECT id FROM counted WHERE place = 1 OR bytes <= $3))
      RETURNING id
      """;

  // As bytes, unchecked: in an SQL_ASCII database, one row that is not UTF-8 would fail them all.
  private static final String READ =
      """
      SELECT id, xmin::text AS revision, octet_length(invalidation) AS bytes,
        CASE WHEN octet_length(invalidation) <= $2 THEN convert_to(invalidation,
          CASE getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END) END AS json
      FROM {schema}.corral_outbox WHERE id = ANY ($1)
      """;

  /** Waiting for a row would hold up the connection. One that is skipped is claimed again. */
  private static final String UNLOCKED =
      "id = ANY (ARRAY(SELECT id FROM {schema}.corral_outbox WHERE id = ANY ($1) FOR UPDATE SKIP LOCKED))";

  private static final String DELETE = "DELETE FROM {schema}.corral_outbox WHERE " + UNLOCKED;

  private static final String RELEASE =
      "WITH released AS (UPDATE {schema}.corral_outbox SET due_at = now() WHERE "
          + UNLOCKED
          + ") SELECT pg_notify('corral_outbox', $2)";

  private static final String SET_ASIDE =
      """
      UPDATE {schema}.corral_outbox AS kept SET set_aside_because = reason, due_at = now()
      FROM unnest($1::uuid[], $2::text[], $3::text[]) AS malformed (row_id, revision, reason)
      WHERE id = row_id AND kept.xmin::text = revision AND\s"""
          + UNLOCKED
          + " RETURNING id";

  private static final String ADOPT =
      "INSERT INTO {schema}.corral_outbox_owner (namespace) VALUES ($1) ON CONFLICT DO NOTHING";
  private static final String OWNER = "SELECT namespace FROM {schema}.corral_outbox_owner";

  private final ContextInternal context;
  private final String schema;
  private final String namespace;
  private final Runnable wake;
  private final Session session;

  /** It calls {@code wake} after a notification, and when it can no longer hear them. */
  PostgresTable(
      ContextInternal context, Loop loop, OutboxOptions options, String namespace, Runnable wake) {
    this.context = context;
    this.schema = options.getSchema();
    this.namespace = namespace;
    this.wake = wake;
    this.session = new Session(context, loop, options, this::prepare, wake);
  }

  /** Puts a schema's name, which the options have checked, into a statement. */
  static String in(String schema, String sql) {
    return sql.replace("{schema}", '"' + schema + '"');
  }

  /** Connects, and finds out whether the table is there and this role may use it. */
  Future<Void> check() {
    return delete(List.of()).compose(none -> setAside(List.of())).mapEmpty();
  }

  @Override
  public Future<List<Row>> claim() {
    return run(CLAIM_ROWS, Tuple.of((double) CLAIM.toSeconds(), ROWS_A_CLAIM, BYTES_A_CLAIM))
        .map(PostgresTable::idsOf)
        .compose(ids -> ids.isEmpty() ? succeededFuture(List.of()) : read(List.copyOf(ids)));
  }

  @Override
  public Future<Integer> delete(List<UUID> ids) {
    return run(DELETE, tupleOf(ids)).map(RowSet::rowCount);
  }

  @Override
  public Future<Void> release(List<UUID> ids) {
    return run(RELEASE, tupleOf(ids).addString(schema)).mapEmpty();
  }

  @Override
  public Future<List<Row.Malformed>> setAside(List<Row.Malformed> rows) {
    Tuple arguments =
        tupleOf(rows.stream().map(Row::id).toList())
            .addArrayOfString(rows.stream().map(Row.Malformed::revision).toArray(String[]::new))
            // A reason quotes its row, and the database's encoding may lack some characters.
            .addArrayOfString(
                rows.stream()
                    .map(row -> row.reason().replaceAll("[^ -~]", "?"))
                    .toArray(String[]::new));
    return run(SET_ASIDE, arguments)
        .map(PostgresTable::idsOf)
        .map(done -> rows.stream().filter(row -> done.contains(row.id())).toList());
  }

  void close() {
    session.close();
  }

  /** Listens before the first claim, so that no commit falls between the two. */
  private Future<?> prepare(PgConnection connection) {
    connection.notificationHandler(
        notification -> {
          if (schema.equals(notification.getPayload())) {
            // The client calls this on a duplicate of the context.
            context.runOnContext(run -> wake.run());
          }
        });
    return connection
        .preparedQuery(in(schema, ADOPT))
        .execute(Tuple.of(namespace))
        .compose(adopted -> connection.query(in(schema, OWNER)).execute())
        .compose(owners -> requireOwn(owners.iterator().next().getString("namespace")))
        .compose(own -> connection.query("LISTEN corral_outbox").execute());
  }

  /** A relay of another namespace would delete the rows, and leave their values in the caches. */
  private Future<Void> requireOwn(String owner) {
    return owner.equals(namespace)
        ? succeededFuture()
        : failedFuture(
            new Refusal(
                "the outbox in schema %s belongs to namespace %s, not %s; give each namespace a schema of its own"
                    .formatted(Text.quote(schema), Text.quote(owner), Text.quote(namespace))));
  }

  private Future<List<Row>> read(List<UUID> ids) {
    return run(READ, tupleOf(ids).addInteger((int) LARGEST_ROW))
        .compose(
            rows ->
                rows.stream().mapToLong(row -> row.getInteger("bytes")).sum()
                        <= MOST_BYTES_PARSED_ON_THE_LOOP
                    ? succeededFuture(parse(rows))
                    : context.executeBlocking(() -> parse(rows), /* ordered= */ false));
  }

  private static List<Row> parse(RowSet<io.vertx.sqlclient.Row> rows) {
    return rows.stream().map(PostgresTable::parse).toList();
  }

  private static Row parse(io.vertx.sqlclient.Row row) {
    UUID id = row.getUUID("id");
    String revision = row.getString("revision");
    int bytes = row.getInteger("bytes");
    if (bytes > LARGEST_ROW) {
      return new Row.Malformed(
          id,
          revision,
          "the body has "
              + bytes
              + " bytes, and the limit is 8MB; split it, or invalidate a tag or a cache");
    }
    try {
      var json = new ByteArrayInputStream(row.getBuffer("json").getBytes());
      return new Row.Valid(id, new Invalidation(JsonBody.parse(json, EXAMPLE)), bytes);
    } catch (RuntimeException e) { // Of any kind, or one row would fail its whole claim.
      return new Row.Malformed(id, revision, Text.reason(e));
    }
  }

  private Future<RowSet<io.vertx.sqlclient.Row>> run(String sql, Tuple arguments) {
    return session.run(in(schema, sql), arguments);
  }

  private static Tuple tupleOf(List<UUID> ids) {
    return Tuple.tuple().addArrayOfUUID(ids.toArray(UUID[]::new));
  }

  private static Set<UUID> idsOf(RowSet<io.vertx.sqlclient.Row> rows) {
    return rows.stream().map(row -> row.getUUID("id")).collect(toSet());
  }
}
