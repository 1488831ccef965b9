package io.corral.cluster.catalog;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What visitors got. */
final class Tally {
  private final Map<String, Integer> failures = new TreeMap<>();
  private long reads;
  private long fromVarnish;
  private long fromCorral;
  private long slowest;

  synchronized void add(Page page, long nanos) {
    reads++;
    slowest = Math.max(slowest, nanos);
    if (page.failed()) {
      failures.merge(page.status() == 0 ? page.body() : "status " + page.status(), 1, Integer::sum);
    } else if (page.fromVarnish()) {
      fromVarnish++;
    } else if (page.fromCorral()) {
      fromCorral++;
    }
  }

  synchronized long reads() {
    return reads;
  }

  synchronized int failed() {
    return failures.values().stream().mapToInt(Integer::intValue).sum();
  }

  synchronized double varnishPercent() {
    return 100.0 * fromVarnish / reads;
  }

  @Override
  public synchronized String toString() {
    return String.format(
        Locale.ROOT,
        "%,d reads: %.2f%% from Varnish, %.2f%% from Corral, %,d failed%s; the slowest took %,d ms",
        reads,
        varnishPercent(),
        100.0 * fromCorral / reads,
        failed(),
        failures.isEmpty() ? "" : " " + failures,
        slowest / 1_000_000);
  }
}
