package io.corral.impl.metrics;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of one key's recent reads and loads.
 *
 * @param misses those that neither tier answered
 * @param loads how often a loader was asked for it, for whatever reason
 * @param refreshes those of the loads that were refreshes in the background
 * @param size of its latest value, in bytes
 */
public record HotKey(String key, long reads, long misses, long loads, long refreshes, int size) {
  /** The rankings. */
  public enum By {
    READS(HotKey::reads),
    MISSES(HotKey::misses),
    LOADS(HotKey::loads),
    REFRESHES(HotKey::refreshes),
    SIZE(HotKey::size);

    @SuppressWarnings("ImmutableEnumChecker") // A method reference.
    private final ToLongFunction<HotKey> measure;

    By(ToLongFunction<HotKey> measure) {
      this.measure = measure;
    }

    /** The highest first, without those at zero. */
    public List<HotKey> top(Collection<HotKey> keys, int count) {
      Comparator<HotKey> order =
          Comparator.comparingLong(measure).reversed().thenComparing(HotKey::key);
      // Most keys lose against the last of the leaders so far, and so need no sorting.
      PriorityQueue<HotKey> lastFirst = new PriorityQueue<>(order.reversed());
      for (HotKey key : keys) {
        if (measure.applyAsLong(key) > 0
            && (lastFirst.size() < count
                || (count > 0 && order.compare(key, lastFirst.element()) < 0))) {
          lastFirst.add(key);
          if (lastFirst.size() > count) {
            lastFirst.remove();
          }
        }
      }
      return lastFirst.stream().sorted(order).toList();
    }
  }

  /** Adds up the counts of each key, as from two nodes or two periods. */
  public static Collection<HotKey> merge(Stream<HotKey> keys) {
    return keys.collect(Collectors.toMap(HotKey::key, key -> key, HotKey::plus)).values();
  }

  /** Those that are among the first so many of any ranking. */
  static List<HotKey> leading(Collection<HotKey> keys, int count) {
    return Arrays.stream(By.values())
        .flatMap(by -> by.top(keys, count).stream())
        .distinct()
        .toList();
  }

  /** Null for a key that was loaded and not read, as by warming. */
  public @Nullable Double hitRatio() {
    return reads == 0 ? null : 1 - (double) misses / reads;
  }

  HotKey plus(HotKey other) {
    return new HotKey(
        key,
        reads + other.reads,
        misses + other.misses,
        loads + other.loads,
        refreshes + other.refreshes,
        Math.max(size, other.size));
  }
}
