package io.corral.cluster.bench.expiry;

import io.corral.cluster.bench.harness.Sample;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What one contender did, on one node or on all.
 *
 * @param fillQueries those before the traffic began
 * @param failed reads that failed, or gave another key's value
 */
record ReadTally(int fillQueries, int stale, int failed, List<Period> seconds) {

  /** When the queries of a period began, in ms, and the latencies of the reads due in it. */
  record Period(List<Integer> queryMillis, List<Integer> micros) {
    int queries() {
      return queryMillis.size();
    }

    /** In milliseconds. */
    double percentile(int percent) {
      return Sample.of(micros).percentile(percent) / 1000;
    }
  }

  static ReadTally sum(List<ReadTally> nodes) {
    List<Period> seconds =
        IntStream.range(0, nodes.get(0).seconds.size())
            .mapToObj(at -> merge(nodes.stream().map(node -> node.seconds.get(at)).toList()))
            .toList();
    return new ReadTally(
        nodes.stream().mapToInt(ReadTally::fillQueries).sum(),
        nodes.stream().mapToInt(ReadTally::stale).sum(),
        nodes.stream().mapToInt(ReadTally::failed).sum(),
        seconds);
  }

  /** The seconds from this one on, as one. */
  Period from(int second) {
    return merge(seconds.subList(second, seconds.size()));
  }

  int peak() {
    return seconds.stream().mapToInt(Period::queries).max().orElseThrow();
  }

  /** Unlike {@link #peak}, it does not depend on where in a second a burst begins. */
  int slidingPeak() {
    int[] times = from(0).queryMillis.stream().mapToInt(Integer::intValue).sorted().toArray();
    int most = 0;
    int first = 0;
    for (int last = 0; last < times.length; last++) {
      while (times[last] - times[first] >= 1000) {
        first++;
      }
      most = Math.max(most, last - first + 1);
    }
    return most;
  }

  private static Period merge(List<Period> parts) {
    return new Period(
        parts.stream().flatMap(part -> part.queryMillis.stream()).toList(),
        parts.stream().flatMap(part -> part.micros.stream()).toList());
  }
}
