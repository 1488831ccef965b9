package io.corral.changes;

import java.util.List;

/**
 * A mapped table, or one of its partitions or children, as the catalog has it.
 *
 * @param name with its schema, as SQL has it
 * @param kind its {@code relkind}
 * @param columns those that are published, which generated ones are not
 * @param key those of its primary key, or else of its identity's index
 * @param identity those whose old values come with an update or a delete
 * @param allowsFullIdentity whether it could be published with {@code REPLICA IDENTITY FULL}
 * @param version changes when its rows may have, with no word of that in the stream
 */
record Relation(
    long oid,
    String name,
    String kind,
    boolean logged,
    boolean partition,
    List<String> columns,
    List<String> key,
    List<String> identity,
    boolean allowsFullIdentity,
    String version) {

  boolean isPartitioned() {
    return kind.equals("p");
  }
}
