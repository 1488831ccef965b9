package io.corral.changes;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds the mapped tables in the catalog. It takes no lock on them, so no migration holds it up.
 */
final class Tables {
  // A truncation or a rewrite gives a table a new file, and attaching one a new row of pg_inherits.
  // From PostgreSQL 18, a replica identity with a generated column is as bad as none.
  private static final String LOOK =
      """
      WITH RECURSIVE tree AS (
        SELECT place, to_regclass(name)::oid AS oid, NULL::text AS attached
        FROM unnest(?::text[]) WITH ORDINALITY AS given (name, place)
        UNION
        SELECT place, inhrelid, i.xmin::text FROM tree JOIN pg_inherits i ON inhparent = tree.oid
      )
      SELECT place, c.oid::int8, format('%I.%I', nspname, relname), relkind, relpersistence = 'p',
        relispartition, published.names AS columns,
        coalesce(pk.names, own.names, '{}') AS key,
        CASE WHEN chosen.names && published.barred OR relreplident = 'f' AND published.barred <> '{}'
          THEN '{}' ELSE chosen.names END AS identity,
        concat_ws(' ', relfilenode, attached, relreplident, published.types), published.barred = '{}'
      FROM tree JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace,
      LATERAL (
        SELECT coalesce(array_agg(attname::text ORDER BY attnum) FILTER (WHERE attgenerated = ''), '{}') AS names,
          coalesce(array_agg(attname::text) FILTER (WHERE attgenerated <> ''
            AND current_setting('server_version_num')::int >= 180000), '{}') AS barred,
          array_agg((attnum, atttypid, atttypmod) ORDER BY attnum) AS types
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS published
      LEFT JOIN LATERAL (SELECT indimmediate, {names} FROM pg_index WHERE indrelid = c.oid AND indisprimary) AS pk ON true
      LEFT JOIN LATERAL (SELECT {names} FROM pg_index WHERE indrelid = c.oid AND indisreplident) AS own ON true,
      LATERAL (SELECT coalesce(CASE relreplident WHEN 'f' THEN published.names WHEN 'i' THEN own.names
        WHEN 'd' THEN CASE WHEN pk.indimmediate THEN pk.names END END, '{}') AS names) AS chosen
      ORDER BY place, attached IS NOT NULL, c.oid
      """
          .replace(
              "{names}",
              """
              ARRAY(SELECT attname::text FROM unnest(indkey) WITH ORDINALITY AS k (attnum, at)
                JOIN pg_attribute USING (attnum) WHERE attrelid = indrelid AND at <= indnkeyatts
                ORDER BY at) AS names
              """);

  private Tables() {}

  /** One for each mapping, in their order. */
  static List<MappedTable> look(JdbcLink link, Map<String, TableMapping> mappings)
      throws SQLException {
    List<List<Relation>> trees =
        Stream.<List<Relation>>generate(ArrayList::new).limit(mappings.size()).toList();
    Object names = mappings.keySet().stream().map(Tables::quote).toArray(String[]::new);
    link.rows(
        LOOK,
        row ->
            trees
                .get(row.getInt(1) - 1)
                .add(
                    new Relation(
                        row.getLong(2),
                        row.getString(3),
                        row.getString(4),
                        row.getBoolean(5),
                        row.getBoolean(6),
                        JdbcLink.texts(row, "columns"),
                        JdbcLink.texts(row, "key"),
                        JdbcLink.texts(row, "identity"),
                        row.getBoolean(11),
                        row.getString(10))),
        names);
    List<MappedTable> tables = new ArrayList<>();
    mappings.forEach(
        (name, mapping) ->
            tables.add(
                new MappedTable(
                    name, mapping.getCaches(), mapping.getBy(), trees.get(tables.size()))));
    return tables;
  }

  private static String quote(String table) {
    return Arrays.stream(table.split("\\.", -1)).map(JdbcLink::quote).collect(joining("."));
  }
}
