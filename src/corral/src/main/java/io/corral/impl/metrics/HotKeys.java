package io.corral.impl.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.value.Weights;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The leading keys of one cache on one node, in two tables of a fixed size: this minute's and the
 * last. A full table keeps only its leaders. So a key's counts may start late, but its reads and
 * misses start together, and its hit ratio is true. Use it on the loop.
 *
 * <p>A table tracks 1,024 keys, and a full one keeps the leading 100 of each ranking. Above about
 * 2,000 reads a second of one cache, the reads are sampled.
 */
final class HotKeys {
  static final long PERIOD = SECONDS.toNanos(60);
  static final int CAPACITY = 1024;
  private static final int LEADERS = 100;
  private static final int FEWEST = 2 * HotKey.By.values().length;
  private static final int BYTES_A_TALLY = 96;

  /** Changed in place, since most samples are of keys that are already here. */
  private static final class Tally {
    long reads;
    long misses;
    long loads;
    long refreshes;
    int size;

    HotKey of(String key) {
      return new HotKey(key, reads, misses, loads, refreshes, size);
    }
  }

  private final Map<String, Tally> current = new HashMap<>();
  private List<HotKey> last = List.of();
  private long endsAt;
  private boolean changed;
  private long room = Long.MAX_VALUE;
  private long currentBytes;
  private long lastBytes;

  HotKeys(long now) {
    endsAt = now + PERIOD;
  }

  /** With less room than its tables need, it keeps fewer keys. */
  void limitTo(long bytes) {
    room = bytes;
  }

  long bytes() {
    return currentBytes + lastBytes;
  }

  void add(String key, long reads, long misses, int size) {
    changed = true;
    Tally tally = tallyOf(key);
    tally.reads += reads;
    tally.misses += misses;
    tally.size = Math.max(tally.size, size);
  }

  void addLoad(String key, boolean refresh) {
    Tally tally = tallyOf(key);
    tally.loads++;
    tally.refreshes += refresh ? 1 : 0;
  }

  void advance(long now) {
    if (now >= endsAt) {
      changed |= size() > 0;
      last = now < endsAt + PERIOD ? currentLeaders() : List.of();
      lastBytes = last.stream().map(HotKey::key).mapToLong(HotKeys::bytesOf).sum();
      current.clear();
      currentBytes = 0;
      endsAt = now + PERIOD;
    }
  }

  /** Those of the last one to two minutes. */
  List<HotKey> leaders() {
    return HotKey.leading(HotKey.merge(Stream.concat(last.stream(), currentKeys())), LEADERS);
  }

  /** Whether the reads have changed since the last call. */
  boolean takeChange() {
    boolean was = changed;
    changed = false;
    return was;
  }

  /** The keys that lead this minute's reads, or the last one's. */
  Set<String> mostRead(int count) {
    return Stream.of(last, currentKeys().toList())
        .flatMap(keys -> HotKey.By.READS.top(keys, count).stream())
        .map(HotKey::key)
        .collect(Collectors.toUnmodifiableSet());
  }

  int size() {
    return current.size() + last.size();
  }

  private Tally tallyOf(String key) {
    Tally tally = current.get(key);
    if (tally != null) {
      return tally;
    }
    if (current.size() >= CAPACITY || isOutOfRoom()) {
      current
          .keySet()
          .retainAll(currentLeaders().stream().map(HotKey::key).collect(Collectors.toSet()));
      currentBytes = current.keySet().stream().mapToLong(HotKeys::bytesOf).sum();
    }
    tally = new Tally();
    current.put(key, tally);
    currentBytes += bytesOf(key);
    return tally;
  }

  /** Half of the room is for the last minute's table. */
  private boolean isOutOfRoom() {
    return currentBytes >= room / 2 && current.size() >= FEWEST;
  }

  private static long bytesOf(String key) {
    return BYTES_A_TALLY + Weights.ofText(key);
  }

  private List<HotKey> currentLeaders() {
    // The rankings together then leave at least half of the table free.
    return HotKey.leading(
        currentKeys().toList(), isOutOfRoom() ? current.size() / FEWEST : LEADERS);
  }

  private Stream<HotKey> currentKeys() {
    return current.entrySet().stream().map(entry -> entry.getValue().of(entry.getKey()));
  }
}
