package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.harness.Sample;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Times the slowest of 3,000 callers who all ask for one cold key.
 *
 * <p>1,000 callers on each node read a new key at once. Of seven stampedes, the median time counts,
 * and the most loads.
 */
final class StampedeRound {
  static final int LOAD_MILLIS = 50;
  private static final int CALLERS_A_NODE = 1000;

  private static final int STAMPEDES = 7;

  /** For a command to reach all nodes before they are to begin. */
  private static final long NOTICE_MICROS = 30_000;

  private StampedeRound() {}

  static Map<Figure, Double> run(Team team, Watch watch) {
    team.openCache();
    team.revise(LOAD_MILLIS);
    List<Double> millis = new ArrayList<>();
    long mostLoads = 0;
    for (String key : Team.keys("key-", STAMPEDES)) {
      long before = team.loads();
      double slowest = watch.during(() -> stampede(team, key, CALLERS_A_NODE), any -> 1);
      team.require(slowest >= LOAD_MILLIS, "did not wait for the loader");
      millis.add(slowest);
      mostLoads = Math.max(mostLoads, team.loads() - before);
    }
    return Map.of(
        Figure.STAMPEDE_MILLIS,
        new Sample(millis).median(),
        Figure.STAMPEDE_LOADS,
        (double) mostLoads);
  }

  /** The milliseconds until the last caller has the key. */
  static double stampede(Team team, String key, int callersANode) {
    List<String> reads = Collections.nCopies(callersANode, key);
    return team.readTogether(node -> reads, node -> reads.size(), NOTICE_MICROS);
  }
}
