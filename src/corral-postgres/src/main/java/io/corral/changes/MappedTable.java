package io.corral.changes;

import io.corral.Invalidation;
import io.corral.impl.config.Text;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mapping, with what the catalog has under its name.
 *
 * @param tree the table and then all that is below it, or nothing if there is no such table
 */
record MappedTable(String name, List<String> caches, List<String> by, List<Relation> tree) {

  /** Adds all that can depend on a table's rows. */
  static void addAll(String name, List<String> caches, Invalidation to) {
    caches.forEach(to::cache);
    to.tag(name).tag(name + ":*");
  }

  List<String> key() {
    return tree.get(0).key();
  }

  /** Those that a publication must name. It has a partition by way of its parent. */
  List<Relation> members() {
    return Stream.concat(
            tree.stream().limit(1), tree.stream().skip(1).filter(part -> !part.partition()))
        .toList();
  }

  boolean isBrokenByPublishing() {
    return tree.stream().anyMatch(part -> part.kind().equals("r") && part.identity().isEmpty());
  }

  /** Refuses a table that publishing would break, or whose changes would not say enough. */
  void check(Set<String> published) throws Unfit {
    refuseIf(
        tree.isEmpty(),
        "there is no such table; give its exact letter case, and its schema unless the role's"
            + " search_path has that");
    for (Relation part : tree) {
      String it = Text.escape(part.name());
      refuseIf(
          !part.isPartitioned() && !part.kind().equals("r"),
          it + " is a view or the like, whose changes are in no log; name the tables behind it");
      refuseIf(!part.logged(), "%1$s is unlogged; run ALTER TABLE %1$s SET LOGGED;".formatted(it));
      // A later partition gets its parent's key, but not its replica identity.
      refuseIf(
          part.isPartitioned()
              ? part.key().isEmpty()
              : part.identity().isEmpty() && part.key().isEmpty(),
          it
              + " has no primary key, so publishing it would make every UPDATE and DELETE on it fail; add one");
    }
    refuseIf(
        key().isEmpty() && !caches.isEmpty(),
        "it has no primary key to name the keys of its caches; add one, or use only tags");
    checkColumns(tree.get(0).isPartitioned() && published.contains("" + tree.get(0).oid()));
  }

  /**
   * What to do about partitions whose updates invalidate the whole table, or null. A new one lacks
   * its parent's replica identity, and that must not stop the stream.
   */
  @Nullable String advice() {
    List<String> statements = withoutOldValues().map(MappedTable::identityFor).toList();
    return statements.isEmpty()
        ? null
        : "an UPDATE or DELETE would not give the old values of %s; run %s"
            .formatted(Text.escape(String.join(", ", needed())), String.join(" ", statements));
  }

  private static String identityFor(Relation part) {
    String statement = "ALTER TABLE " + Text.escape(part.name()) + " REPLICA IDENTITY ";
    return part.allowsFullIdentity()
        ? statement + "FULL;"
        : statement
            + "USING INDEX <a unique index of those columns>; (FULL would include a generated column, which this server refuses)";
  }

  /** Once partitions are followed, the last one that was set up may be dropped in its turn. */
  private void checkColumns(boolean rotating) throws Unfit {
    for (String column : needed()) {
      refuseIf(
          !tree.get(0).columns().contains(column),
          "it has no column %s, or that is a generated one, which PostgreSQL does not publish"
              .formatted(Text.quote(column)));
    }
    refuseIf(
        isBrokenByPublishing(),
        "it has no replica identity, so publishing it would make every UPDATE and DELETE on it fail, and "
            + advice());
    long lacking = withoutOldValues().count();
    refuseIf(
        !rotating
            && lacking > 0
            && lacking == tree.stream().filter(part -> !part.isPartitioned()).count(),
        String.valueOf(advice()));
  }

  private List<String> needed() {
    return Stream.concat(key().stream(), by.stream()).toList();
  }

  private Stream<Relation> withoutOldValues() {
    return tree.stream()
        .filter(part -> !part.isPartitioned() && !part.identity().containsAll(needed()));
  }

  private void refuseIf(boolean fault, String why) throws Unfit {
    if (fault) {
      throw new Unfit("table " + name + " cannot be followed: " + why);
    }
  }
}
