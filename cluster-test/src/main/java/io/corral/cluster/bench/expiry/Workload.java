package io.corral.cluster.bench.expiry;

import io.corral.cluster.bench.harness.Trio;
import io.corral.cluster.workload.SkewedKeys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * What every contender gets.
 *
 * <p>The default of 2,000 reads a second keeps 110 queries under way without a cache, which is
 * enough to need one. Key n is read about 1/n as often as key 1, and the three contenders get the
 * same reads side by side. Reads are timed from when they were due, and latencies cover the second
 * minute. The fill counts as queries, but not as a peak. The origin is a timer of 40 to 70 ms,
 * which no burst slows.
 */
final class Workload {
  static final int KEYS = 10_000;
  static final int TTL_SECONDS = 60;
  static final int SECONDS = 2 * TTL_SECONDS;
  static final int FASTEST_QUERY_MILLIS = 40;
  static final int SLOWEST_QUERY_MILLIS = 70;

  private static final long SEED = 2;

  /** A read, and when it is due, from the start of the traffic. */
  record Arrival(long nanos, String key) {}

  private Workload() {}

  /** The keys that one node fills. */
  static List<String> share(int node) {
    return IntStream.rangeClosed(1, KEYS)
        .filter(key -> key % Trio.NODES == node)
        .mapToObj(Integer::toString)
        .toList();
  }

  /** One node's turns in a Poisson stream of {@code rate} reads a second, the same in every run. */
  static List<Arrival> arrivals(int node, int rate, int seconds) {
    List<String> keys = SkewedKeys.generate(rate * seconds, KEYS);
    long[] times =
        new SplittableRandom(SEED)
            .longs(keys.size(), 0, Duration.ofSeconds(seconds).toNanos())
            .sorted()
            .toArray();
    List<Arrival> arrivals = new ArrayList<>();
    for (int read = node; read < times.length; read += Trio.NODES) {
      arrivals.add(new Arrival(times[read], keys.get(read)));
    }
    return arrivals;
  }
}
