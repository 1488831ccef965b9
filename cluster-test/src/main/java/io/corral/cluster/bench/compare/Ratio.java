package io.corral.cluster.bench.compare;

import static io.corral.cluster.bench.contenders.Contender.CORRAL;
import static io.corral.cluster.bench.contenders.Contender.FLOOR;

import io.corral.cluster.bench.contenders.Contender;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The goals. Each is a ratio of medians, and needs every contender that it names. */
enum Ratio {
  LOCAL_HIT_VS_CAFFEINE("localHitVsCaffeine", "at most 1.25"),
  LOCAL_HIT_BYTES("localHitBytes", "0"),
  LOCAL_HIT_VS_BEST_PEER("localHitVsBestPeer", "at least 5"),
  REDIS_HIT_VS_RAW_GET("redisHitVsRawGet", "at least 0.6"),
  REDIS_HIT_VS_BEST_PEER("redisHitVsBestPeer", "at least 2"),
  STAMPEDE_VS_LOADER("stampedeVsLoader", "at most 1.1"),
  INVALIDATE_VS_FLOOR("invalidateVsFloor", "at most 2"),
  INVALIDATE_ALONE_VS_CLUSTER("invalidateAloneVsCluster", "at most 2.5"),
  TRACE_VS_BEST_PEER("traceVsBestPeer", "at least 1.2");

  private static final List<Contender> LIBRARIES =
      Stream.of(Contender.values()).filter(Contender::isLibrary).toList();
  private static final List<Contender> PEERS =
      List.of(Contender.JETCACHE, Contender.REDISSON, Contender.RECIPE);

  private final String id;
  private final String goal;

  Ratio(String id, String goal) {
    this.id = id;
    this.goal = goal;
  }

  String id() {
    return id;
  }

  String goal() {
    return goal;
  }

  Optional<Double> of(Results results) {
    return switch (this) {
      case LOCAL_HIT_VS_CAFFEINE -> overBest(results, Figure.HIT_NANOS, List.of(FLOOR));
      case LOCAL_HIT_BYTES -> results.median(Figure.HIT_BYTES, CORRAL);
      case LOCAL_HIT_VS_BEST_PEER ->
          overBest(results, Figure.HIT_NANOS, LIBRARIES).map(ratio -> 1 / ratio);
      case REDIS_HIT_VS_RAW_GET -> overBest(results, Figure.REDIS_RATE, List.of(FLOOR));
      case REDIS_HIT_VS_BEST_PEER -> overBest(results, Figure.REDIS_RATE, PEERS);
      case STAMPEDE_VS_LOADER ->
          results
              .median(Figure.STAMPEDE_MILLIS, CORRAL)
              .map(millis -> millis / StampedeRound.LOAD_MILLIS);
      case INVALIDATE_VS_FLOOR -> overBest(results, Figure.INVALIDATE_MICROS, List.of(FLOOR));
      case INVALIDATE_ALONE_VS_CLUSTER ->
          overBest(results, Figure.INVALIDATE_MICROS, List.of(Contender.ALONE))
              .map(ratio -> 1 / ratio);
      case TRACE_VS_BEST_PEER ->
          overBest(results, Figure.TRACE_MILLIS, PEERS).map(ratio -> 1 / ratio);
    };
  }

  /** Corral's median over the best of the others'. */
  private static Optional<Double> overBest(Results results, Figure figure, List<Contender> others) {
    List<Double> medians =
        others.stream().flatMap(other -> results.median(figure, other).stream()).toList();
    if (medians.size() < others.size()) {
      return Optional.empty();
    }
    Comparator<Double> bestFirst =
        figure.moreIsBetter() ? Comparator.reverseOrder() : Comparator.naturalOrder();
    double best = medians.stream().min(bestFirst).orElseThrow();
    return results.median(figure, CORRAL).map(corral -> corral / best);
  }
}
