package io.corral.sim;

import io.corral.impl.coherence.Log;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The archive of archive.lua, in Java. */
final class ArchiveModel {
  private static final int MOST_ITEMS = 32;

  private record Item(long mark, long floor) {}

  private record Bucket(long floor, List<Item> items) {
    static final Bucket EMPTY = new Bucket(0, List.of());
  }

  private final Map<Long, Bucket> buckets = new HashMap<>();
  private long count;
  private long folded;
  private long forgotten;

  ArchiveModel copy() {
    ArchiveModel copy = new ArchiveModel();
    copy.buckets.putAll(buckets);
    copy.count = count;
    copy.folded = folded;
    copy.forgotten = forgotten;
    return copy;
  }

  /** Returns the last seq that the archive covers. */
  long fold(Control control) {
    int window = control.settings.logWindow();
    long from = Math.max(folded, control.tail);
    long last = Math.min(control.head - window / 2, from + 2 * Log.PAGE);
    if (last <= from) {
      return from;
    }
    forgotten = folded < control.tail ? control.tail : forgotten;
    count = count == 0 ? (window + 3) / 4 : count;
    control
        .records
        .subMap(from, false, last, true)
        .forEach((seq, record) -> add(record.scope(), seq));
    folded = last;
    return folded;
  }

  Log.Archived floors(long[] scopes) {
    return new Log.Archived(folded, Arrays.stream(scopes).map(this::floorOf).toArray());
  }

  private void add(long scope, long seq) {
    Bucket old = buckets.getOrDefault(placeOf(scope), Bucket.EMPTY);
    List<Item> items = new ArrayList<>(old.items);
    items.removeIf(item -> item.mark == markOf(scope));
    long floor = items.size() >= MOST_ITEMS ? items.remove(0).floor : old.floor;
    items.add(new Item(markOf(scope), seq));
    buckets.put(placeOf(scope), new Bucket(floor, items));
  }

  private long floorOf(long scope) {
    Bucket bucket = count == 0 ? Bucket.EMPTY : buckets.getOrDefault(placeOf(scope), Bucket.EMPTY);
    long floor =
        bucket.items.stream()
            .filter(item -> item.mark == markOf(scope))
            .mapToLong(Item::floor)
            .findAny()
            .orElse(bucket.floor);
    return Math.max(forgotten, floor);
  }

  private long placeOf(long scope) {
    return (scope & 0xffffffffL) % count;
  }

  private static long markOf(long scope) {
    return (scope >>> 32) & 0xffffff;
  }
}
