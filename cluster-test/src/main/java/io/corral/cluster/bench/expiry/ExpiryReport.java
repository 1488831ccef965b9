package io.corral.cluster.bench.expiry;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.verdict;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.cluster.bench.harness.MarkdownTable;
import java.util.Formatter;
import java.util.Locale;

/** An outcome in words. */
final class ExpiryReport {
  private ExpiryReport() {}

  static String of(ExpiryOutcome outcome) {
    Formatter text = new Formatter(Locale.ROOT);
    text.format("%s%n%s%n%n", workload(outcome), options());
    MarkdownTable table =
        new MarkdownTable(
            "", "Origin queries", "Busiest whole second", "p95 ms", "p99 ms", "Stale", "Failed");
    for (Strategy contender : Strategy.values()) {
      ReadTally tally = outcome.of(contender);
      table.row(
          contender.label(),
          whole(outcome.queries(contender)),
          whole(tally.peak()),
          decimal(outcome.latency(contender, 95)),
          decimal(outcome.latency(contender, 99)),
          whole(tally.stale()),
          whole(tally.failed()));
    }
    text.format("%s", table);
    text.format(
        "%nOrigin queries: %.1fx fewer than no cache. Goal, at least 8x: %s.%n"
            + "  No cache's queries over Corral's, in all %d s. Corral's fill is counted.%n",
        outcome.timesFewerQueries(), verdict(outcome.meetsQueryGoal()), Workload.SECONDS);
    text.format(
        "p95 latency: %.0f%% lower than no cache. Goal, at least 60%%: %s.%n"
            + "  Of all reads due from %d s on, when every filled value has expired. The fill is not counted.%n",
        100 * outcome.p95Saving(), verdict(outcome.meetsLatencyGoal()), Workload.TTL_SECONDS);
    text.format(
        "Origin peak: %.3f of the plain ttl's. Goal, at most a third: %s.%n"
            + "  Each one's busiest whole second in all %d s. The fills are not counted.%n",
        outcome.peakShare(), verdict(outcome.meetsPeakGoal()), Workload.SECONDS);
    int corral = outcome.of(Strategy.CORRAL).slidingPeak();
    int plain = outcome.of(Strategy.PLAIN_TTL).slidingPeak();
    text.format(
        "  For comparison, in any 1,000 ms, wherever they begin: %,d against %,d, or %.3f.%n",
        corral, plain, (double) corral / plain);
    return text.toString();
  }

  static String workload(ExpiryOutcome outcome) {
    return String.format(
        Locale.ROOT,
        "Three nodes, %,d keys filled at once, a ttl of %d s, %,d skewed reads a second, a %d-%d ms origin.",
        Workload.KEYS,
        Workload.TTL_SECONDS,
        outcome.rate(),
        Workload.FASTEST_QUERY_MILLIS,
        Workload.SLOWEST_QUERY_MILLIS);
  }

  static String options() {
    return "Corral is filled by warm, and has a staleWhileRevalidate of "
        + Corralled.STALE_SECONDS
        + " s.";
  }
}
