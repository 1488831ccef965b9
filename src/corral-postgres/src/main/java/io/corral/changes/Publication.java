package io.corral.changes;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The publication, which says whose changes the slot gives. It has the mapped tables and no other.
 */
record Publication(JdbcLink link, String name) {
  // Each partition's changes then come in its own name, with its own replica identity, and so does
  // its truncation.
  private static final String SETTINGS =
      "publish = 'insert, update, delete, truncate', publish_via_partition_root = false";

  // Row filters and column lists came with PostgreSQL 15, so their columns are read as JSON.
  private static final String LOOK =
      """
      SELECT puballtables,
        pubinsert AND pubupdate AND pubdelete AND pubtruncate AND NOT pubviaroot,
        ARRAY(SELECT prrelid::text FROM pg_publication_rel WHERE prpubid = p.oid) AS tables,
        EXISTS (SELECT FROM pg_publication_rel r WHERE prpubid = p.oid
          AND coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL),
        concat_ws(' ', oid, xmin, ARRAY(SELECT oid FROM pg_publication_rel WHERE prpubid = p.oid ORDER BY 1))
      FROM pg_publication p WHERE pubname = ?
      """;

  /**
   * A look at it.
   *
   * @param complete whether it has every kind of change, and as {@link #SETTINGS} says
   * @param tables their oids
   * @param filtered whether it leaves out some rows or columns
   * @param version changes whenever it is altered, even if that is undone
   */
  record Published(
      boolean allTables, boolean complete, Set<String> tables, boolean filtered, String version) {}

  /** Null if there is none. */
  @Nullable Published look() throws SQLException {
    List<Published> found =
        link.rows(
            LOOK,
            row ->
                new Published(
                    row.getBoolean(1),
                    row.getBoolean(2),
                    Set.copyOf(JdbcLink.texts(row, "tables")),
                    row.getBoolean(4),
                    row.getString(5)),
            name);
    return found.isEmpty() ? null : found.get(0);
  }

  /** Makes it right for tables that have passed their check, or fails with the SQL that would. */
  void fit(List<MappedTable> tables) throws SQLException {
    String sql = String.join(" ", statementsFor(tables, look()));
    try {
      if (!sql.isEmpty()) {
        link.run(sql);
      }
    } catch (SQLException e) {
      throw Unfit.isForbidden(e)
          ? new Unfit("the role may not set up the publication; as the tables' owner, run " + sql)
          : e;
    }
  }

  /** Takes out the tables whose updates and deletes it is causing to fail, if the role may. */
  void spare(List<MappedTable> tables) throws SQLException {
    Published now = look();
    for (MappedTable table : tables) {
      for (Relation member : table.members()) {
        if (now != null && table.isBrokenByPublishing() && now.tables.contains("" + member.oid())) {
          try {
            link.run("ALTER PUBLICATION %s DROP TABLE ONLY %s".formatted(name, member.name()));
          } catch (SQLException e) {
            if (!Unfit.isForbidden(e)) {
              throw e;
            }
          }
        }
      }
    }
  }

  void remove() throws SQLException {
    String sql = "DROP PUBLICATION IF EXISTS " + name + ";";
    try {
      link.run(sql);
    } catch (SQLException e) {
      throw Unfit.isForbidden(e)
          ? new Unfit(
              "the slot is gone, but the role may not drop the publication; as its owner, run "
                  + sql)
          : e;
    }
  }

  private List<String> statementsFor(List<MappedTable> tables, @Nullable Published now) {
    List<Relation> members = tables.stream().flatMap(table -> table.members().stream()).toList();
    String names =
        members.stream().map(Relation::name).distinct().collect(Collectors.joining(", "));
    String create = "CREATE PUBLICATION %s FOR TABLE %s;".formatted(name, names);
    if (now == null) {
      return List.of(create);
    } else if (now.allTables) {
      return List.of("DROP PUBLICATION " + name + ";", create);
    }
    List<String> statements = new ArrayList<>();
    Set<String> wanted =
        members.stream().map(member -> "" + member.oid()).collect(Collectors.toSet());
    if (now.filtered || !now.tables.equals(wanted)) {
      statements.add("ALTER PUBLICATION %s SET TABLE %s;".formatted(name, names));
    }
    if (!now.complete) {
      statements.add("ALTER PUBLICATION %s SET (%s);".formatted(name, SETTINGS));
    }
    return statements;
  }
}
