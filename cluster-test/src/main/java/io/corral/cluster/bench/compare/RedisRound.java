package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Shape;
import java.util.List;

/**
 * Counts the reads a second that one node answers from Redis.
 *
 * <p>64 callers cycle for 1.5 s through 20,000 flat records, of which the local tier holds about
 * 100, or through 256 strings of 1 MB, of which it holds one at most. So each read also stores and
 * evicts a copy, which the floor does not. Corral compresses the strings to under two thirds, and
 * the others get them whole.
 */
record RedisRound(Shape shape, List<String> keys) {
  static final RedisRound OF_RECORDS = new RedisRound(Shape.FLAT, Team.keys("key-", 20_000));
  static final RedisRound OF_LARGE_TEXT = new RedisRound(Shape.LARGE, Team.keys("large-", 256));

  private static final long MICROS = 1_500_000;
  private static final double LEAST_SHARE_FROM_REDIS = 0.97;

  /**
   * How a round went.
   *
   * @param loopBusy the share of the time that Corral's loop had a core
   * @param coresBusy how many cores the JVM and its Redis kept busy together
   */
  record Rate(double reads, double loopBusy, double coresBusy) {}

  /** Gives Redis the keys, in a cache whose local tier has room for few. */
  void prepare(Team team) {
    team.openCache(shape, /* cramped= */ true);
    team.call(0, "read", keys, Team.CALLERS, 0);
  }

  /** The callers share so many event loops, if their library has them run on any. */
  Rate run(Team team, int threads, Watch watch) {
    long loads = team.loads();
    long hitsBefore = hits(team);
    long[] busyBefore = team.call(0, "busy", List.of());
    double redisBefore = team.redisSeconds();
    long[] readsAndMicros =
        watch.during(
            () -> team.call(0, "cycle", keys, Team.CALLERS, MICROS, threads), end -> end[0]);
    long[] busy = team.call(0, "busy", List.of());
    double redisMicros = (team.redisSeconds() - redisBefore) * 1e6;
    long hits = hits(team) - hitsBefore;
    team.require(team.loads() == loads, "loaded what Redis should have had");
    team.require(
        hits >= LEAST_SHARE_FROM_REDIS * readsAndMicros[0],
        "answered " + readsAndMicros[0] + " reads, but Redis only " + hits);
    double micros = (double) readsAndMicros[1];
    return new Rate(
        readsAndMicros[0] * 1e6 / micros,
        (busy[1] - busyBefore[1]) / micros,
        (busy[0] - busyBefore[0] + redisMicros) / micros);
  }

  private static long hits(Team team) {
    return Long.parseLong(team.redis().info("keyspace_hits"));
  }
}
