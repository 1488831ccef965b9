package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.contenders.Item;
import io.corral.cluster.bench.contenders.Moment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One round of each measurement that runs on a {@link Team}. */
final class Rounds {
  static final int STAMPEDE_LOAD_MILLIS = 50;
  static final int STAMPEDE_CALLERS_A_NODE = 100;

  private static final int STAMPEDES = 7;

  private static final List<String> REDIS_KEYS = Team.keys("key-", 20_000);
  private static final long REDIS_MICROS = 1_500_000;
  private static final double LEAST_SHARE_FROM_REDIS = 0.98;
  private static final List<String> INVALIDATED_KEYS = Team.keys("key-", 2000);

  /** For a command to reach all nodes before they are to begin. */
  private static final long NOTICE_MICROS = 20_000;

  private static final long TRACE_NOTICE_MICROS = 200_000;

  private Rounds() {}

  static Map<Figure, Double> trace(Team team, List<String> trace, Watch watch) {
    team.openCache(false);
    team.revise(1);
    List<List<String>> dealt =
        IntStream.range(0, Team.NODES)
            .mapToObj(
                node ->
                    IntStream.iterate(node, at -> at < trace.size(), at -> at + Team.NODES)
                        .mapToObj(trace::get)
                        .toList())
            .toList();
    long loads = team.loads();
    double millis =
        watch.during(
            () ->
                readTogether(
                    team,
                    dealt::get,
                    node -> (Team.CALLERS + node) / Team.NODES,
                    TRACE_NOTICE_MICROS),
            any -> trace.size());
    loads = team.loads() - loads;
    require(loads >= trace.stream().distinct().count(), team, "did not begin the trace empty");
    return Map.of(Figure.TRACE_MILLIS, millis, Figure.TRACE_LOADS, (double) loads);
  }

  /** Gives Redis the keys, in a cache whose local tier has room for few. */
  static void prepareRedis(Team team) {
    team.openCache(true);
    team.call(0, "read", REDIS_KEYS, Team.CALLERS, 0);
  }

  static Map<Figure, Double> redis(Team team, Watch watch) {
    long loads = team.loads();
    long bytes = sent(team);
    long[] readsAndMicros =
        watch.during(
            () -> team.call(0, "cycle", REDIS_KEYS, Team.CALLERS, REDIS_MICROS), end -> end[0]);
    double values = (double) (sent(team) - bytes) / Item.TEXT_BYTES;
    require(team.loads() == loads, team, "loaded what Redis should have had");
    require(
        values >= LEAST_SHARE_FROM_REDIS * readsAndMicros[0],
        team,
        "answered " + readsAndMicros[0] + " reads, but Redis sent only " + (long) values + " KB");
    return Map.of(Figure.REDIS_RATE, readsAndMicros[0] * 1e6 / readsAndMicros[1]);
  }

  static Map<Figure, Double> stampedes(Team team, Watch watch) {
    team.openCache(false);
    team.revise(STAMPEDE_LOAD_MILLIS);
    List<Double> millis = new ArrayList<>();
    for (String key : Team.keys("key-", STAMPEDES)) {
      double slowest = watch.during(() -> stampede(team, key), any -> 1);
      require(slowest >= STAMPEDE_LOAD_MILLIS, team, "did not wait for the loader");
      millis.add(slowest);
    }
    return Map.of(Figure.STAMPEDE_MILLIS, new Sample(millis).median());
  }

  /** The milliseconds until the last of 300 callers has the key. */
  static double stampede(Team team, String key) {
    List<String> reads = Collections.nCopies(STAMPEDE_CALLERS_A_NODE, key);
    return readTogether(team, node -> reads, node -> reads.size(), NOTICE_MICROS);
  }

  static void prepareInvalidations(Team team) {
    team.openCache(false);
    holdEverywhere(team);
  }

  static Map<Figure, Double> invalidations(Team team, Watch watch) {
    team.revise(0);
    long[] nanos =
        watch.during(() -> team.call(0, "invalidate", INVALIDATED_KEYS), each -> each.length);
    holdEverywhere(team);
    Sample micros = new Sample(LongStream.of(nanos).mapToObj(each -> each / 1e3).toList());
    return Map.of(Figure.INVALIDATE_MICROS, micros.median());
  }

  private static void holdEverywhere(Team team) {
    if (team.contender() != Contender.FLOOR) {
      team.fill(INVALIDATED_KEYS);
    }
  }

  /** The milliseconds from one moment, at which all nodes begin, to the last answer. */
  private static double readTogether(
      Team team, IntFunction<List<String>> keys, IntUnaryOperator callers, long notice) {
    long start = Moment.now() + notice;
    List<long[]> ends =
        team.onAll(
            node -> team.send(node, "read", keys.apply(node), callers.applyAsInt(node), start));
    return (ends.stream().mapToLong(end -> end[0]).max().orElseThrow() - start) / 1e3;
  }

  private static long sent(Team team) {
    return Long.parseLong(team.redis().info("total_net_output_bytes"));
  }

  private static void require(boolean holds, Team team, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(team.contender().label() + " " + otherwise);
    }
  }
}
