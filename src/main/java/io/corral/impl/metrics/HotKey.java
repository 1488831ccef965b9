package io.corral.impl.metrics;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What is known of one key's recent reads.
 *
 * @param misses those that neither tier answered
 * @param size of its latest value, in bytes
 */
public record HotKey(String key, long reads, long misses, int size) {
  /** The three rankings. */
  public enum By {
    READS(HotKey::reads),
    MISSES(HotKey::misses),
    SIZE(HotKey::size);

    @SuppressWarnings("ImmutableEnumChecker") // A method reference.
    private final ToLongFunction<HotKey> measure;

    By(ToLongFunction<HotKey> measure) {
      this.measure = measure;
    }

    /** The highest first, without those at zero. */
    public List<HotKey> top(Collection<HotKey> keys, int count) {
      return keys.stream()
          .filter(key -> measure.applyAsLong(key) > 0)
          .sorted(Comparator.comparingLong(measure).reversed().thenComparing(HotKey::key))
          .limit(count)
          .toList();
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

  public double hitRatio() {
    return 1 - (double) misses / reads;
  }

  HotKey plus(HotKey other) {
    return new HotKey(key, reads + other.reads, misses + other.misses, Math.max(size, other.size));
  }
}
