package io.corral.changes;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The publication, which says whose changes the slot gives. It has the mapped tables, and others
 * only if the role may not take them out.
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
        concat_ws(' ', oid, xmin, ARRAY(SELECT oid FROM pg_publication_rel WHERE prpubid = p.oid ORDER BY 1)),
        ARRAY(WITH RECURSIVE tree AS (
            SELECT prrelid AS oid FROM pg_publication_rel WHERE prpubid = p.oid
            UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = tree.oid)
          SELECT oid::text FROM tree) AS relations
      FROM pg_publication p WHERE pubname = ?
      """;

  /**
   * A look at it.
   *
   * @param complete whether it has every kind of change, and as {@link #SETTINGS} says
   * @param tables their oids
   * @param relations the same, with those of their partitions
   * @param filtered whether it leaves out some rows or columns
   * @param version changes whenever it is altered, even if that is undone
   */
  record Published(
      boolean allTables,
      boolean complete,
      Set<String> tables,
      Set<String> relations,
      boolean filtered,
      String version) {}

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
                    Set.copyOf(JdbcLink.texts(row, "relations")),
                    row.getBoolean(4),
                    row.getString(5)),
            name);
    return found.isEmpty() ? null : found.get(0);
  }

  /** Makes it right for tables that have passed their check, or fails with the SQL that would. */
  Published fit(List<MappedTable> tables) throws SQLException {
    run(lackingFor(tables, look()), "COMMIT");
    Published now = look();
    if (now != null && now.tables.size() > membersOf(tables).size()) {
      tryTo(setTables(tables));
      now = look();
    }
    if (now == null || !lackingFor(tables, now).isEmpty()) {
      throw new SQLException("another node has just changed the publication");
    }
    return now;
  }

  /** Fails as {@link #fit} would, and leaves it as the present reader needs it. */
  void rehearse(List<MappedTable> tables) throws SQLException {
    run(lackingFor(tables, look()), "ROLLBACK");
  }

  /** Takes out the tables whose updates and deletes it is causing to fail. */
  void spare(List<MappedTable> tables) throws SQLException {
    Published now = look();
    for (MappedTable table : tables) {
      for (Relation member : table.isBrokenByPublishing() ? table.members() : List.<Relation>of()) {
        String sql = "ALTER PUBLICATION %s DROP TABLE ONLY %s;".formatted(name, member.name());
        if (now != null && now.tables.contains("" + member.oid()) && !tryTo(sql)) {
          throw new Unfit(
              "table %s has lost its replica identity, so every UPDATE and DELETE on it fails; give it a primary key, or as the publication's owner, run %s"
                  .formatted(table.name(), sql));
        }
      }
    }
  }

  void remove() throws SQLException {
    String sql = "DROP PUBLICATION IF EXISTS " + name + ";";
    if (!tryTo(sql)) {
      throw new Unfit(
          "the slot is gone, but the role may not drop the publication; as its owner, run " + sql);
    }
  }

  private void run(List<String> statements, String ending) throws SQLException {
    String sql = String.join(" ", statements);
    if (!sql.isEmpty() && !tryTo("BEGIN; " + sql + ending)) {
      throw new Unfit("the role may not set up the publication; as the tables' owner, run " + sql);
    }
  }

  /** Returns false if the role may not. */
  private boolean tryTo(String sql) throws SQLException {
    try {
      link.run(sql);
      return true;
    } catch (SQLException e) {
      if (!Unfit.isForbidden(e)) {
        throw e;
      }
      return false;
    }
  }

  /** They only add, where they can, so that a user may run them ahead of a rollout. */
  private List<String> lackingFor(List<MappedTable> tables, @Nullable Published now) {
    String create =
        "CREATE PUBLICATION %s FOR TABLE %s;".formatted(name, namesOf(membersOf(tables)));
    if (now == null) {
      return List.of(create);
    } else if (now.allTables) {
      return List.of("DROP PUBLICATION " + name + ";", create);
    }
    List<String> statements = new ArrayList<>();
    List<Relation> missing =
        membersOf(tables).stream()
            .filter(member -> !now.tables.contains("" + member.oid()))
            .toList();
    if (now.filtered) {
      statements.add(setTables(tables));
    } else if (!missing.isEmpty()) {
      statements.add("ALTER PUBLICATION %s ADD TABLE %s;".formatted(name, namesOf(missing)));
    }
    if (!now.complete) {
      statements.add("ALTER PUBLICATION %s SET (%s);".formatted(name, SETTINGS));
    }
    return statements;
  }

  private String setTables(List<MappedTable> tables) {
    return "ALTER PUBLICATION %s SET TABLE %s;".formatted(name, namesOf(membersOf(tables)));
  }

  private static List<Relation> membersOf(List<MappedTable> tables) {
    return tables.stream()
        .flatMap(table -> table.members().stream())
        .collect(
            Collectors.toMap(
                Relation::oid, member -> member, (one, same) -> one, LinkedHashMap::new))
        .values()
        .stream()
        .toList();
  }

  private static String namesOf(List<Relation> members) {
    return members.stream().map(Relation::name).collect(Collectors.joining(", "));
  }
}
