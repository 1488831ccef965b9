package io.corral.changes;

import io.corral.Invalidation;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What some transactions in a row have changed. Past its limit, a table's rows give way to the
 * whole table, so that no transaction is too large for the heap or for the log.
 */
final class Commits {
  /** About 5,000 rows that each have a key and two tags. */
  private static final long MOST_BYTES = 2 * Sizes.MB;

  /** Their ids take as much again. */
  private static final int MOST_TRANSACTIONS = 100_000;

  /** A text in a set, and its record on the way to Redis. */
  private static final int BYTES_AN_ITEM = 120;

  private static final class Rows {
    final Set<String> keys = new HashSet<>();
    final Set<String> tags = new HashSet<>();
    long bytes;
    boolean all;
  }

  private final IdentityHashMap<MappedTable, Rows> byTable = new IdentityHashMap<>();
  private final List<Integer> transactions = new ArrayList<>();
  private long bytes;
  private long end;
  private @Nullable Long markedAt;

  /** A row with this primary key has changed. */
  void addKey(MappedTable table, String key) {
    Rows rows = rowsOf(table);
    if (!rows.all
        && !table.caches().isEmpty()
        && isAllowed(key, Limits::key)
        && rows.keys.add(key)) {
      grow(rows, table.caches().size() * weigh(key));
    }
  }

  void addTag(MappedTable table, String tag) {
    Rows rows = rowsOf(table);
    if (!rows.all && isAllowed(tag, Limits::tag) && rows.tags.add(tag)) {
      grow(rows, weigh(tag));
    }
  }

  /** Any of the table's rows may have changed. */
  void addAll(MappedTable table) {
    widen(rowsOf(table));
  }

  /** Whether more of the table's rows would add nothing. */
  boolean hasAll(MappedTable table) {
    return rowsOf(table).all;
  }

  /** The transaction holds a marker that this reader set at that time. */
  void mark(long time) {
    markedAt = time;
  }

  /** The transaction that has been added so far commits, and ends at that position. */
  void commit(int transaction, long position) {
    end = position;
    if (!byTable.isEmpty()) {
      transactions.add(transaction);
    }
  }

  void append(Commits later) {
    later.byTable.forEach(
        (table, rows) -> {
          Rows own = rowsOf(table);
          if (rows.all) {
            widen(own);
          }
          rows.keys.forEach(key -> addKey(table, key));
          rows.tags.forEach(tag -> addTag(table, tag));
        });
    transactions.addAll(later.transactions);
    end = later.end;
    markedAt = later.markedAt != null ? later.markedAt : markedAt;
  }

  /** Whether both together keep all of their rows. */
  boolean hasRoomFor(Commits later) {
    return bytes + later.bytes <= MOST_BYTES && mayGrow();
  }

  /** Whether it can take another transaction at all, if need be by giving up rows. */
  boolean mayGrow() {
    return transactions.size() < MOST_TRANSACTIONS;
  }

  /** Those that have changed a mapped table. */
  List<Integer> transactions() {
    return transactions;
  }

  long end() {
    return end;
  }

  /** All that was committed before that time is in these, or came before them. */
  @Nullable Long markedAt() {
    return markedAt;
  }

  void widenAll() {
    byTable.values().forEach(this::widen);
  }

  Invalidation invalidation() {
    Invalidation all = new Invalidation();
    byTable.forEach(
        (table, rows) -> {
          if (rows.all) {
            MappedTable.addAll(table.name(), table.caches(), all);
          } else {
            table.caches().forEach(cache -> all.keys(cache, rows.keys));
            rows.tags.forEach(all.tag(table.name())::tag);
          }
        });
    return all;
  }

  private Rows rowsOf(MappedTable table) {
    return byTable.computeIfAbsent(table, absent -> new Rows());
  }

  private void grow(Rows rows, long more) {
    rows.bytes += more;
    bytes += more;
    if (bytes > MOST_BYTES) {
      widen(
          byTable.values().stream().max(Comparator.comparingLong(one -> one.bytes)).orElseThrow());
    }
  }

  private void widen(Rows rows) {
    bytes -= rows.bytes;
    rows.bytes = 0;
    rows.keys.clear();
    rows.tags.clear();
    rows.all = true;
  }

  private static long weigh(String text) {
    return BYTES_AN_ITEM + 2L * text.length();
  }

  /** No value can have a key or a tag that is past the limits. */
  private static boolean isAllowed(String text, UnaryOperator<String> check) {
    try {
      return check.apply(text) != null;
    } catch (IllegalArgumentException tooLong) {
      return false;
    }
  }
}
