package io.corral.outbox;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.stream.Collectors.toSet;

import io.corral.Invalidation;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Text;
import io.corral.impl.outbox.OutboxRow;
import io.corral.impl.outbox.OutboxTable;
import io.corral.impl.request.JsonBody;
import io.corral.impl.time.Loop;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.pgclient.PgConnection;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.io.ByteArrayInputStream;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** The table of {@code conf/outbox.sql}. */
final class PostgresTable implements OutboxTable {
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
          AND (due_at <= now() OR due_at > now() + 2 * interval '%1$s seconds')
        ORDER BY due_at LIMIT %2$s FOR UPDATE SKIP LOCKED),
      counted AS (
        SELECT id, row_number() OVER turn AS place, sum(bytes) OVER turn AS bytes FROM due
        WINDOW turn AS (ORDER BY due_at, id))
      UPDATE {schema}.corral_outbox SET due_at = now() + interval '%1$s seconds'
      WHERE id = ANY (ARRAY(SELECT id FROM counted WHERE place = 1 OR bytes <= %3$s))
      RETURNING id, (SELECT count(*) FROM due) AS seen
      """
          .formatted(CLAIM.toSeconds(), ROWS_A_CLAIM, BYTES_A_CLAIM);

  // As bytes, unchecked: in an SQL_ASCII database, one row that is not UTF-8 would fail them all.
  private static final String READ =
      """
      SELECT id, xmin::text AS revision, octet_length(invalidation) AS bytes,
        CASE WHEN octet_length(invalidation) <= %s THEN encode(convert_to(invalidation,
          CASE getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END), 'base64')
        END AS json
      FROM {schema}.corral_outbox WHERE id = ANY ({ids})
      """
          .formatted(LARGEST_ROW);

  /** Waiting for a row would hold up the connection. One that is skipped is claimed again. */
  private static final String UNLOCKED =
      "id = ANY (ARRAY(SELECT id FROM {schema}.corral_outbox WHERE id = ANY ({ids}) FOR UPDATE SKIP LOCKED))";

  private static final String DELETE = "DELETE FROM {schema}.corral_outbox WHERE " + UNLOCKED;

  private static final String RELEASE =
      "UPDATE {schema}.corral_outbox SET due_at = now() WHERE " + UNLOCKED;

  private static final String SET_ASIDE =
      """
      UPDATE {schema}.corral_outbox AS kept SET set_aside_because = reason, due_at = now()
      FROM unnest({ids}, {revisions}, {reasons}) AS malformed (row_id, revision, reason)
      WHERE id = row_id AND kept.xmin::text = revision AND\s"""
          + UNLOCKED
          + " RETURNING id";

  private static final String ADOPT =
      """
      INSERT INTO {schema}.corral_outbox_owner (namespace) VALUES ({namespace}) ON CONFLICT DO NOTHING;
      SELECT namespace FROM {schema}.corral_outbox_owner
      """;

  private final Context context;
  private final String schema;
  private final String namespace;
  private final Session session;

  PostgresTable(Context context, Loop loop, OutboxOptions options, String namespace) {
    this.context = context;
    this.schema = options.getSchema();
    this.namespace = namespace;
    this.session = new Session(context, loop, options, this::adopt);
  }

  /** Connects, and finds out whether the table is there and this role may use it. */
  Future<Void> check() {
    return delete(List.of()).compose(none -> setAside(List.of())).mapEmpty();
  }

  @Override
  public Future<ClaimedRows> claim() {
    return session
        .run(Sql.in(schema, CLAIM_ROWS))
        .compose(
            claimed -> {
              if (claimed.size() == 0) {
                return succeededFuture(new ClaimedRows(List.of(), false));
              }
              long seen = claimed.iterator().next().getLong("seen");
              boolean full = seen == ROWS_A_CLAIM || seen > claimed.size();
              return read(idsOf(claimed)).map(rows -> new ClaimedRows(rows, full));
            });
  }

  @Override
  public Future<Integer> delete(List<UUID> ids) {
    return run(DELETE, ids).map(RowSet::rowCount);
  }

  @Override
  public Future<Void> release(List<UUID> ids) {
    return run(RELEASE, ids).mapEmpty();
  }

  @Override
  public Future<List<OutboxRow.Malformed>> setAside(List<OutboxRow.Malformed> rows) {
    List<String> revisions = rows.stream().map(OutboxRow.Malformed::revision).toList();
    // A reason quotes its row, and the database's encoding may lack some characters.
    List<String> reasons =
        rows.stream().map(row -> row.reason().replaceAll("[^ -~]", "?")).toList();
    String sql =
        SET_ASIDE
            .replace("{revisions}", Sql.texts(revisions))
            .replace("{reasons}", Sql.texts(reasons));
    return run(sql, rows.stream().map(OutboxRow::id).toList())
        .map(PostgresTable::idsOf)
        .map(done -> rows.stream().filter(row -> done.contains(row.id())).toList());
  }

  void close() {
    session.close();
  }

  private Future<?> adopt(PgConnection connection) {
    return Session.run(
            connection, Sql.in(schema, ADOPT).replace("{namespace}", Sql.text(namespace)))
        .compose(owners -> requireOwn(owners.iterator().next().getString("namespace")));
  }

  /** A relay of another namespace would delete the rows, and leave their values in the caches. */
  private Future<Void> requireOwn(String owner) {
    return owner.equals(namespace)
        ? succeededFuture()
        : failedFuture(
            new LastingFailure(
                "the outbox in schema %s belongs to namespace %s, not %s; give each namespace a schema of its own"
                    .formatted(Text.quote(schema), Text.quote(owner), Text.quote(namespace))));
  }

  private Future<List<OutboxRow>> read(Set<UUID> ids) {
    return run(READ, ids)
        .compose(
            rows ->
                rows.stream().mapToLong(row -> row.getInteger("bytes")).sum()
                        <= MOST_BYTES_PARSED_ON_THE_LOOP
                    ? succeededFuture(parse(rows))
                    : context.executeBlocking(() -> parse(rows), /* ordered= */ false));
  }

  private static List<OutboxRow> parse(RowSet<Row> rows) {
    return rows.stream().map(PostgresTable::parse).toList();
  }

  private static OutboxRow parse(Row row) {
    UUID id = row.getUUID("id");
    String revision = row.getString("revision");
    int bytes = row.getInteger("bytes");
    if (bytes > LARGEST_ROW) {
      return new OutboxRow.Malformed(
          id,
          revision,
          "the body has "
              + bytes
              + " bytes, and the limit is 8MB; split it, or invalidate a tag or a cache");
    }
    try {
      var json = new ByteArrayInputStream(Base64.getMimeDecoder().decode(row.getString("json")));
      return new OutboxRow.Valid(id, new Invalidation(JsonBody.parse(json, EXAMPLE)), bytes);
    } catch (RuntimeException e) { // Of any kind, or one row would fail its whole claim.
      return new OutboxRow.Malformed(id, revision, Text.reason(e));
    }
  }

  private Future<RowSet<Row>> run(String sql, Collection<UUID> ids) {
    return session.run(Sql.in(schema, sql).replace("{ids}", Sql.ids(ids)));
  }

  private static Set<UUID> idsOf(RowSet<Row> rows) {
    return rows.stream().map(row -> row.getUUID("id")).collect(toSet());
  }
}
