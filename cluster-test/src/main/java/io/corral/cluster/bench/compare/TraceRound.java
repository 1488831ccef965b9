package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.harness.Trio;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Replays a trace on three nodes, from an empty cache.
 *
 * <p>64 callers on three empty nodes replay the product page's trace, given with {@code --trace
 * FILE}. A load takes 1 ms.
 */
final class TraceRound {
  /** For the command to reach all nodes before they are to begin. */
  private static final long NOTICE_MICROS = 200_000;

  private TraceRound() {}

  static Map<Figure, Double> run(
      Team team, List<String> trace, Figure time, Figure loaded, Watch watch) {
    team.openCache();
    team.revise(1);
    List<List<String>> dealt =
        IntStream.range(0, Trio.NODES)
            .mapToObj(
                node ->
                    IntStream.iterate(node, at -> at < trace.size(), at -> at + Trio.NODES)
                        .mapToObj(trace::get)
                        .toList())
            .toList();
    long loads = team.loads();
    double millis =
        watch.during(
            () ->
                team.readTogether(
                    dealt::get, node -> (Team.CALLERS + node) / Trio.NODES, NOTICE_MICROS),
            any -> trace.size());
    loads = team.loads() - loads;
    team.require(loads >= trace.stream().distinct().count(), "did not begin the trace empty");
    return Map.of(time, millis, loaded, (double) loads);
  }
}
