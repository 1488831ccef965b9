package io.corral.cluster.bench.expiry;

import static io.corral.cluster.bench.expiry.Strategy.CORRAL;
import static io.corral.cluster.bench.expiry.Strategy.NO_CACHE;
import static io.corral.cluster.bench.expiry.Strategy.PLAIN_TTL;
import static java.util.Objects.requireNonNull;

import java.util.Map;

/** One run, and how it stands against the goals. */
record ExpiryOutcome(int rate, Map<Strategy, ReadTally> tallies) {

  ReadTally of(Strategy contender) {
    return requireNonNull(tallies.get(contender));
  }

  /** Over the whole run, with the fill. */
  int queries(Strategy contender) {
    return of(contender).fillQueries() + of(contender).from(0).queries();
  }

  /** Over the second ttl only: in the first, a cache that was just filled cannot miss. */
  double latency(Strategy contender, int percent) {
    return of(contender).from(Workload.TTL_SECONDS).percentile(percent);
  }

  double timesFewerQueries() {
    return (double) queries(NO_CACHE) / queries(CORRAL);
  }

  double p95Saving() {
    return 1 - latency(CORRAL, 95) / latency(NO_CACHE, 95);
  }

  double peakShare() {
    return (double) of(CORRAL).peak() / of(PLAIN_TTL).peak();
  }

  boolean meetsQueryGoal() {
    return timesFewerQueries() >= 8;
  }

  boolean meetsLatencyGoal() {
    return p95Saving() >= 0.6;
  }

  boolean meetsPeakGoal() {
    return 3 * of(CORRAL).peak() <= of(PLAIN_TTL).peak();
  }

  boolean meetsGoals() {
    return meetsQueryGoal()
        && meetsLatencyGoal()
        && meetsPeakGoal()
        && tallies.values().stream().allMatch(tally -> tally.failed() == 0);
  }
}
