package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.harness.Sample;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Times confirmed invalidations of keys that all three nodes hold.
 *
 * <p>One node invalidates 2,000 keys in turn, which all nodes hold. No peer confirms an
 * invalidation.
 */
final class InvalidationRound {
  private static final List<String> KEYS = Team.keys("key-", 2000);

  private InvalidationRound() {}

  static void prepare(Team team) {
    team.openCache();
    holdEverywhere(team);
  }

  /** The median, in microseconds. */
  static double run(Team team, Watch watch) {
    team.revise(0);
    long[] nanos = watch.during(() -> team.call(0, "invalidate", KEYS), each -> each.length);
    holdEverywhere(team);
    Sample micros = new Sample(LongStream.of(nanos).mapToObj(each -> each / 1e3).toList());
    return micros.median();
  }

  private static void holdEverywhere(Team team) {
    if (team.contender() != Contender.FLOOR) {
      team.fill(KEYS);
    }
  }
}
