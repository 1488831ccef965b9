package io.corral.impl.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;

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
 */
final class HotKeys {
  static final long PERIOD = SECONDS.toNanos(60);
  static final int CAPACITY = 1024;
  private static final int LEADERS = 100;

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

  HotKeys(long now) {
    endsAt = now + PERIOD;
  }

  void add(String key, long reads, long misses, int size) {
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
      last = now < endsAt + PERIOD ? currentLeaders() : List.of();
      current.clear();
      endsAt = now + PERIOD;
    }
  }

  /** Those of the last one to two minutes. */
  List<HotKey> leaders() {
    return HotKey.leading(HotKey.merge(Stream.concat(last.stream(), currentKeys())), LEADERS);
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
    if (current.size() >= CAPACITY && !current.containsKey(key)) {
      current
          .keySet()
          .retainAll(currentLeaders().stream().map(HotKey::key).collect(Collectors.toSet()));
    }
    return current.computeIfAbsent(key, absent -> new Tally());
  }

  private List<HotKey> currentLeaders() {
    return HotKey.leading(currentKeys().toList(), LEADERS);
  }

  private Stream<HotKey> currentKeys() {
    return current.entrySet().stream().map(entry -> entry.getValue().of(entry.getKey()));
  }
}
