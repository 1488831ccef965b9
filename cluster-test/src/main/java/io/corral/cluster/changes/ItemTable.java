package io.corral.cluster.changes;

import io.corral.changes.ChangeOptions;
import io.corral.changes.TableMapping;
import io.corral.testing.PostgresServer;
import io.corral.testing.Psql;
import java.util.HashMap;
import java.util.Map;

/**
 * Items on shelves, in a table with no trigger.
 *
 * <p>A shelf's revision rises whenever an item on it changes, arrives or leaves. It is in a table
 * that the stream does not follow, so only the tags of the items' rows can invalidate it.
 */
public final class ItemTable {
  public static final int ITEMS = 48;
  public static final int SHELVES = 16;

  /** The names of the two caches. A history's keys are these, a hyphen and an id. */
  public static final String ITEM = "item";

  public static final String SHELF = "shelf";

  private static final String CREATE =
      """
      CREATE TABLE IF NOT EXISTS items (id int PRIMARY KEY, shelf int, revision int);
      ALTER TABLE items REPLICA IDENTITY FULL;
      INSERT INTO items SELECT i, i %% %2$d, 0 FROM generate_series(0, %1$d - 1) i
        ON CONFLICT DO NOTHING;
      CREATE TABLE IF NOT EXISTS shelves (id int PRIMARY KEY, revision int);
      INSERT INTO shelves SELECT generate_series(0, %2$d - 1), 0 ON CONFLICT DO NOTHING;""";

  private static final String EDIT =
      """
      WITH was AS (SELECT shelf FROM items WHERE id = %1$d),
        item AS (UPDATE items SET revision = revision + 1, shelf = (shelf + %2$d) %% %3$d
          WHERE id = %1$d RETURNING *),
        shelf AS (UPDATE shelves SET revision = revision + 1
          WHERE id IN (SELECT shelf FROM was UNION SELECT shelf FROM item) RETURNING *)
      SELECT 'item-' || id, revision FROM item UNION ALL SELECT 'shelf-' || id, revision FROM shelf;""";

  private ItemTable() {}

  /** Leaves tables that exist as they are. */
  public static void create(PostgresServer postgres) {
    try (Psql psql = postgres.psql()) {
      psql.run(CREATE.formatted(ITEMS, SHELVES));
    }
  }

  /** The defaults, but for the server and the table. */
  public static ChangeOptions streamOptions(String url, String password) {
    return new ChangeOptions()
        .setUrl(url)
        .setPassword(password)
        .addTable("items", new TableMapping().addCache(ITEM).addBy("shelf"));
  }

  /** Commits an edit that moves an item by so many shelves, and returns each key's new revision. */
  static Map<String, Integer> edit(Psql psql, int item, int move) {
    Map<String, Integer> revisions = new HashMap<>();
    for (String line : psql.run(EDIT.formatted(item, move, SHELVES)).lines().toList()) {
      // The other lines are the server's warnings as it ends.
      if (line.matches("[a-z]+-[0-9]+[|][0-9]+")) {
        int bar = line.indexOf('|');
        revisions.put(line.substring(0, bar), Integer.valueOf(line.substring(bar + 1)));
      }
    }
    return revisions;
  }
}
