package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Item;
import java.util.List;
import java.util.Map;

/**
 * Counts the reads a second that one node answers from Redis.
 *
 * <p>64 callers cycle through 20,000 keys for 1.5 s. The local tier holds about 100, so each read
 * also stores and evicts a copy, which the floor does not.
 */
final class RedisRound {
  private static final List<String> KEYS = Team.keys("key-", 20_000);
  private static final long MICROS = 1_500_000;
  private static final double LEAST_SHARE_FROM_REDIS = 0.98;

  private RedisRound() {}

  /** Gives Redis the keys, in a cache whose local tier has room for few. */
  static void prepare(Team team) {
    team.openCache(true);
    team.call(0, "read", KEYS, Team.CALLERS, 0);
  }

  static Map<Figure, Double> run(Team team, Watch watch) {
    long loads = team.loads();
    long bytes = sent(team);
    long[] readsAndMicros =
        watch.during(() -> team.call(0, "cycle", KEYS, Team.CALLERS, MICROS), end -> end[0]);
    double values = (double) (sent(team) - bytes) / Item.TEXT_BYTES;
    team.require(team.loads() == loads, "loaded what Redis should have had");
    team.require(
        values >= LEAST_SHARE_FROM_REDIS * readsAndMicros[0],
        "answered " + readsAndMicros[0] + " reads, but Redis sent only " + (long) values + " KB");
    return Map.of(Figure.REDIS_RATE, readsAndMicros[0] * 1e6 / readsAndMicros[1]);
  }

  private static long sent(Team team) {
    return Long.parseLong(team.redis().info("total_net_output_bytes"));
  }
}
