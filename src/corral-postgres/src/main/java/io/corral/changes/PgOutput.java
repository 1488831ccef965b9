package io.corral.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads version 1 of {@code pgoutput}'s messages. They come a transaction at a time, in the order
 * of the commits, and only for transactions that have committed.
 */
final class PgOutput {
  private final List<MappedTable> tables;
  private final Function<String, @Nullable Long> markers;
  private final Map<Long, List<MappedTable>> byRelation = new HashMap<>();
  private final Map<Long, List<RowLayout>> layouts = new HashMap<>();
  private Commits open = new Commits();
  private int transaction;

  /** With what gives a marker's time, or null for a message that is not one of this reader's. */
  PgOutput(
      List<MappedTable> tables, Set<String> published, Function<String, @Nullable Long> markers) {
    this.tables = tables;
    this.markers = markers;
    published.forEach(oid -> byRelation.put(Long.valueOf(oid), new ArrayList<>()));
    for (MappedTable table : tables) {
      table
          .tree()
          .forEach(
              part -> byRelation.computeIfAbsent(part.oid(), oid -> new ArrayList<>()).add(table));
    }
  }

  /** Returns the transaction if this message commits it, and otherwise null. */
  @Nullable Commits read(ByteBuffer message) {
    switch (message.get()) {
      case 'B' -> transaction = skip(message, 2 * Long.BYTES).getInt();
      case 'R' -> onRelation(message);
      case 'I' -> onRow(message, /* inserted= */ true);
      case 'U', 'D' -> onRow(message, /* inserted= */ false);
      case 'T' -> onTruncate(message);
      case 'M' -> onMessage(message);
      case 'C' -> {
        Commits ended = open;
        open = new Commits();
        ended.commit(transaction, skip(message, 1 + Long.BYTES).getLong());
        return ended;
      }
      // A type's name, or the node from which a change was replicated.
      case 'Y', 'O' -> {}
      default -> throw new IllegalStateException("the slot has sent a message of an unknown kind");
    }
    return null;
  }

  private void onRelation(ByteBuffer message) {
    long oid = oidIn(message);
    List<MappedTable> mapped = byRelation.get(oid);
    if (mapped == null) {
      return;
    }
    // Its schema, its name, and its kind of identity.
    text(message);
    text(message);
    List<RowLayout.Column> columns = new ArrayList<>();
    for (int left = skip(message, 1).getShort(); left > 0; left--) {
      boolean inIdentity = (message.get() & 1) != 0;
      columns.add(new RowLayout.Column(text(message), message.getInt(), inIdentity));
      skip(message, Integer.BYTES);
    }
    layouts.put(oid, mapped.stream().map(table -> new RowLayout(table, columns)).toList());
  }

  /** An update that leaves the identity's columns as they are has no old row. */
  private void onRow(ByteBuffer message, boolean inserted) {
    long oid = oidIn(message);
    List<RowLayout> known = layouts.get(oid);
    if (known == null) {
      onWhole(oid);
      return;
    }
    Tuple earlier = null;
    while (message.hasRemaining()) {
      Tuple row = new Tuple(skip(message, 1));
      for (RowLayout layout : known) {
        if (inserted) {
          layout.addInserted(row, open);
        } else {
          layout.addChanged(row, earlier, open);
        }
      }
      earlier = row;
    }
  }

  private void onTruncate(ByteBuffer message) {
    int count = message.getInt();
    skip(message, 1);
    for (int i = 0; i < count; i++) {
      onWhole(oidIn(message));
    }
  }

  /** An unknown relation may be a partition of any table, which has come or gone. */
  private void onWhole(long oid) {
    byRelation.getOrDefault(oid, tables).forEach(open::addAll);
  }

  private void onMessage(ByteBuffer message) {
    boolean inTransaction = (message.get() & 1) != 0;
    boolean ours = text(skip(message, Long.BYTES)).equals(Markers.PREFIX);
    Long time =
        inTransaction && ours
            ? markers.apply(UTF_8.decode(skip(message, Integer.BYTES)).toString())
            : null;
    if (time != null) {
      open.mark(time);
    }
  }

  private static long oidIn(ByteBuffer message) {
    return Integer.toUnsignedLong(message.getInt());
  }

  private static ByteBuffer skip(ByteBuffer message, int bytes) {
    return message.position(message.position() + bytes);
  }

  /** Up to a zero byte. */
  private static String text(ByteBuffer message) {
    int start = message.position();
    int end = start;
    while (message.get(end) != 0) {
      end++;
    }
    message.position(end + 1);
    return UTF_8.decode(message.slice(start, end - start)).toString();
  }
}
