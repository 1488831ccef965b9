package io.corral.cluster.bench.compare;

import static io.corral.cluster.bench.contenders.Contender.ALONE;
import static io.corral.cluster.bench.contenders.Contender.CORRAL;
import static io.corral.cluster.bench.contenders.Contender.FLOOR;
import static io.corral.cluster.bench.contenders.Contender.JETCACHE;
import static io.corral.cluster.bench.contenders.Contender.RECIPE;
import static io.corral.cluster.bench.contenders.Contender.REDISSON;

import io.corral.cluster.bench.contenders.Contender;
import java.util.Optional;

/** The goals. Each is a ratio of medians, and needs every contender that it names. */
enum Ratio {
  LOCAL_HIT_VS_CAFFEINE("localHitVsCaffeine", "at most 1.25"),
  LOCAL_HIT_BYTES("localHitBytes", "0"),
  NESTED_HIT_VS_CAFFEINE("nestedHitVsCaffeine", "at most 2.5"),
  BEAN_HIT_VS_CAFFEINE("beanHitVsCaffeine", "at most 2.5"),
  LOCAL_HIT_VS_BEST_PEER("localHitVsBestPeer", "at least 5.5"),
  REDIS_HIT_VS_RAW_GET("redisHitVsRawGet", "at least 0.6"),
  LARGE_HIT_VS_RAW_GET("largeHitVsRawGet", "at least 0.6"),
  REDIS_HIT_VS_RECIPE("redisHitVsRecipe", "at least 1.25"),
  TRACE_VS_RECIPE("traceVsRecipe", "at least 1"),
  TRACE_VS_RECIPE_AT_LATENCY("traceVsRecipeAtLatency", "at least 1.2"),
  INVALIDATE_VS_FLOOR("invalidateVsFloor", "at most 2"),
  INVALIDATE_VS_FLOOR_AT_LATENCY("invalidateVsFloorAtLatency", "at most 1.25"),
  INVALIDATE_ALONE_VS_CLUSTER("invalidateAloneVsCluster", "at most 2.5"),
  STAMPEDE_VS_LOADER("stampedeVsLoader", "at most 1.1");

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
      case LOCAL_HIT_VS_CAFFEINE -> over(results, Figure.HIT_NANOS, CORRAL, FLOOR);
      case LOCAL_HIT_BYTES -> results.median(Figure.HIT_BYTES, CORRAL);
      case NESTED_HIT_VS_CAFFEINE -> over(results, Figure.NESTED_NANOS, CORRAL, FLOOR);
      case BEAN_HIT_VS_CAFFEINE -> over(results, Figure.BEAN_NANOS, CORRAL, FLOOR);
      case LOCAL_HIT_VS_BEST_PEER ->
          over(results, Figure.HIT_NANOS, JETCACHE, CORRAL)
              .flatMap(
                  jetCache ->
                      over(results, Figure.HIT_NANOS, REDISSON, CORRAL)
                          .map(redisson -> Math.min(jetCache, redisson)));
      case REDIS_HIT_VS_RAW_GET -> over(results, Figure.REDIS_RATE, CORRAL, FLOOR);
      case LARGE_HIT_VS_RAW_GET -> over(results, Figure.LARGE_RATE, CORRAL, FLOOR);
      case REDIS_HIT_VS_RECIPE -> over(results, Figure.REDIS_RATE, CORRAL, RECIPE);
      case TRACE_VS_RECIPE -> over(results, Figure.TRACE_MILLIS, RECIPE, CORRAL);
      case TRACE_VS_RECIPE_AT_LATENCY -> over(results, Figure.FAR_TRACE_MILLIS, RECIPE, CORRAL);
      case INVALIDATE_VS_FLOOR -> over(results, Figure.INVALIDATE_MICROS, CORRAL, FLOOR);
      case INVALIDATE_VS_FLOOR_AT_LATENCY ->
          over(results, Figure.FAR_INVALIDATE_MICROS, CORRAL, FLOOR);
      case INVALIDATE_ALONE_VS_CLUSTER -> over(results, Figure.INVALIDATE_MICROS, ALONE, CORRAL);
      case STAMPEDE_VS_LOADER ->
          results
              .median(Figure.STAMPEDE_MILLIS, CORRAL)
              .map(millis -> millis / StampedeRound.LOAD_MILLIS);
    };
  }

  private static Optional<Double> over(
      Results results, Figure figure, Contender one, Contender other) {
    return results
        .median(figure, one)
        .flatMap(above -> results.median(figure, other).map(below -> above / below));
  }
}
