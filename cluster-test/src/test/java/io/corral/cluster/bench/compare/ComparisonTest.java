package io.corral.cluster.bench.compare;

import static io.corral.cluster.bench.contenders.Contender.ALONE;
import static io.corral.cluster.bench.contenders.Contender.CORRAL;
import static io.corral.cluster.bench.contenders.Contender.FLOOR;
import static io.corral.cluster.bench.contenders.Contender.JETCACHE;
import static io.corral.cluster.bench.contenders.Contender.RECIPE;
import static io.corral.cluster.bench.contenders.Contender.REDISSON;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.bench.harness.Run;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
  private final Results results = new Results();

  @Test
  void traceIsReplayedOnThreeJvmsThenProfiledAndDrawn(@TempDir Path directory) throws IOException {
    Path trace = Files.writeString(directory.resolve("trace"), "get a\nget b\n".repeat(50));

    List<String> line = new ArrayList<>(List.of("--trace", "" + trace));
    line.addAll(List.of("trace --profile --only corral --rounds 1 --warmups 0".split(" ")));

    Results run;
    try (Run bench = new Run("comparison", Arguments.parse(line))) {
      run = Turns.take(bench);
    }

    // A node that stalls may load a key a second time.
    assertThat(run.median(Figure.TRACE_LOADS, CORRAL).orElseThrow()).isBetween(2.0, 6.0);
    assertThat(Bars.draw(run)).contains("Replaying the trace", ">Corral<").doesNotContain("NaN");
    assertThat(run.row(Figure.TRACE_MILLIS).get(CORRAL).values())
        .as("a profiled round does not count")
        .hasSize(1);
    Map<String, Double> micros = run.profiles().get(Contest.TRACE).get(CORRAL);
    assertThat(micros.get("All")).isGreaterThan(micros.get("Redis"));
    assertThat(Report.table(run)).contains("trace (processor microseconds each)", "Socket calls");
  }

  @ParameterizedTest
  @CsvSource({
    "io/corral/impl/cache/Rounds.admit;java/util/HashMap.put, CACHE",
    "io/corral/impl/redis/Link.pump;io/vertx/redis/client/Redis.send;sun/nio/ch/SocketChannelImpl.write;write, SOCKETS",
    "io/corral/cluster/bench/Callers.run;io/corral/impl/TypedCache.get;io/corral/impl/metrics/Sampler.add, METRICS",
    "io/corral/impl/Decoding.read;io/corral/cluster/bench/Callers.accept, CALLERS",
    "io/corral/impl/NodeLoop.now;clock_gettime;[unknown], CACHE",
    "[GC Thread#0 tid=7];WorkerThread::run, OTHER"
  })
  void sampleGoesToItsInnermostKnownFrame(String stack, Cost cost) {
    assertThat(Cost.of(List.of(stack.split(";", -1)))).isEqualTo(cost);
  }

  @Test
  void ratiosSetCorralAgainstTheBestOfTheOthers() {
    add(Figure.HIT_NANOS, Map.of(CORRAL, 50, JETCACHE, 600, REDISSON, 300, RECIPE, 60, FLOOR, 40));
    add(Figure.HIT_BYTES, Map.of(CORRAL, 16, FLOOR, 0));
    add(Figure.NESTED_NANOS, Map.of(CORRAL, 90, FLOOR, 40));
    add(Figure.BEAN_NANOS, Map.of(CORRAL, 70, FLOOR, 40));
    add(Figure.REDIS_RATE, Map.of(CORRAL, 180, JETCACHE, 80, REDISSON, 50, RECIPE, 90, FLOOR, 360));
    add(Figure.LARGE_RATE, Map.of(CORRAL, 700, FLOOR, 1000));
    add(Figure.STAMPEDE_MILLIS, Map.of(CORRAL, 55));
    add(Figure.INVALIDATE_MICROS, Map.of(CORRAL, 300, ALONE, 450, FLOOR, 100));
    add(Figure.FAR_INVALIDATE_MICROS, Map.of(CORRAL, 1320, FLOOR, 1100));
    add(Figure.TRACE_MILLIS, Map.of(CORRAL, 20, JETCACHE, 26, REDISSON, 92, RECIPE, 28));
    add(Figure.FAR_TRACE_MILLIS, Map.of(CORRAL, 25, RECIPE, 40));

    assertThat(Report.ratios(results))
        .isEqualTo(
            new JsonObject(
                """
                {"localHitVsCaffeine": 1.25, "localHitBytes": 16.0, "nestedHitVsCaffeine": 2.25,
                 "beanHitVsCaffeine": 1.75, "localHitVsBestPeer": 6.0, "redisHitVsRawGet": 0.5,
                 "largeHitVsRawGet": 0.7, "redisHitVsRecipe": 2.0, "traceVsRecipe": 1.4,
                 "traceVsRecipeAtLatency": 1.6, "invalidateVsFloor": 3.0,
                 "invalidateVsFloorAtLatency": 1.2, "invalidateAloneVsCluster": 1.5,
                 "stampedeVsLoader": 1.1}
                """));
  }

  @Test
  void bestPeerIsNotNamedWhileOneIsMissing() {
    add(Figure.HIT_NANOS, Map.of(CORRAL, 50, REDISSON, 300, FLOOR, 40));

    assertThat(Report.ratios(results).fieldNames()).containsExactly("localHitVsCaffeine");
  }

  @Test
  void ratioIsOfTheMedianRound() {
    for (int millis : new int[] {500, 50, 70, 60}) {
      results.add(Figure.STAMPEDE_MILLIS, CORRAL, millis);
    }

    assertThat(Ratio.STAMPEDE_VS_LOADER.of(results)).contains(1.3);
  }

  private void add(Figure figure, Map<Contender, Integer> values) {
    values.forEach((contender, value) -> results.add(figure, contender, value));
  }
}
