package io.corral.changes;

import io.corral.impl.key.RowText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the changed rows of one relation into the keys and tags of a mapping. */
final class RowLayout {
  /** PostgreSQL's {@code char(n)}, whose padding is no part of its value. */
  private static final int PADDED = 1042;

  /**
   * One column, as the stream describes it.
   *
   * @param inIdentity whether a change gives its old value
   */
  record Column(String name, int type, boolean inIdentity) {}

  private final MappedTable table;
  private final List<Column> columns;
  private final List<Integer> key;
  private final List<Integer> tagged;
  private final List<Integer> needed;
  private final boolean hasAll;
  private final boolean hasOldValues;

  /** The stream may describe the relation as it was some time ago, and not as it is now. */
  RowLayout(MappedTable table, List<Column> columns) {
    this.table = table;
    this.columns = columns;
    List<String> names = columns.stream().map(Column::name).toList();
    this.key = table.key().stream().map(names::indexOf).toList();
    // Whoever writes products:sku=… for the primary key need not list it under by. Nor need one
    // who writes products:id=… where the key has further columns, or where there is no key.
    Stream<String> ofKey =
        key.isEmpty()
            ? names.stream().filter("id"::equals)
            : table.key().stream().filter(name -> key.size() == 1 || name.equals("id"));
    this.tagged = Stream.concat(table.by().stream(), ofKey).distinct().map(names::indexOf).toList();
    this.needed = Stream.concat(key.stream(), tagged.stream()).toList();
    this.hasAll = !needed.contains(-1);
    this.hasOldValues = hasAll && needed.stream().allMatch(at -> columns.get(at).inIdentity);
  }

  void addInserted(Tuple row, Commits to) {
    add(row, null, hasAll, to);
  }

  /**
   * Adds an updated or deleted row, as it was or as it is.
   *
   * @param earlier the same row before the update, if the stream gave that
   */
  void addChanged(Tuple row, @Nullable Tuple earlier, Commits to) {
    add(row, earlier, hasOldValues, to);
  }

  private void add(Tuple row, @Nullable Tuple earlier, boolean known, Commits to) {
    if (to.hasAll(table)) {
      return;
    }
    if (!known
        || needed.stream()
            .anyMatch(at -> row.lacks(at) && (earlier == null || earlier.lacks(at)))) {
      to.addAll(table);
      return;
    }
    List<@Nullable String> parts = new ArrayList<>();
    key.forEach(at -> parts.add(textAt(at, row, earlier)));
    if (!parts.isEmpty()) {
      String text = parts.size() == 1 ? String.valueOf(parts.get(0)) : RowText.join(parts);
      to.addKey(table, text);
      to.addTag(table, table.name() + ":id=" + text);
    }
    for (int at : tagged) {
      to.addTag(table, table.name() + ":" + columns.get(at).name + "=" + textAt(at, row, earlier));
    }
  }

  private @Nullable String textAt(int at, Tuple row, @Nullable Tuple earlier) {
    String text = (row.lacks(at) && earlier != null ? earlier : row).text(at);
    return text != null && columns.get(at).type == PADDED
        ? text.replaceFirst("(?<! ) +$", "")
        : text;
  }
}
