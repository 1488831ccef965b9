package io.corral.cluster;

import static io.corral.cluster.nodes.Program.readTogether;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Source;
import io.corral.cluster.http.HttpOrigin;
import io.corral.cluster.http.Product;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.nodes.Program.Answer;
import io.corral.cluster.programs.Application;
import io.corral.cluster.programs.BusClient;
import io.corral.cluster.programs.LoaderVerticle;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Jvm;
import io.corral.testing.Wait;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One load a key and no stale read, on three JVMs, through Java and through the event bus. */
@Isolated("it counts loads exactly, which holds only while no arbiter is starved of a core")
class HealthyClusterTest {
  private static final int ROUNDS = 2_000;

  private static Cluster cluster;
  private static HttpOrigin origin;
  private static List<Program> nodes;
  private static Program busClient;

  private final String key = UUID.randomUUID().toString();

  @BeforeAll
  static void startCluster() {
    JsonObject loadedOverTheBus =
        JsonObject.of("ttl", "1h", "loader", JsonObject.of("address", LoaderVerticle.ADDRESS));
    cluster =
        new Cluster(
            "test",
            ClusterSetup.on(RedisKind.STANDALONE)
                .with("caches", JsonObject.of(BusClient.CACHE, loadedOverTheBus)));
    origin = cluster.origin();
    nodes = cluster.nodes(3);
    busClient = cluster.addClient(BusClient.class, classpathWithoutCorral());
    // A consumer is registered a moment before the other members see it.
    Wait.until("each node has loaded through the bus", HealthyClusterTest::busIsConnected);
  }

  @BeforeEach
  void settle() {
    cluster.nodes(3);
    origin.setDelay(Duration.ZERO);
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @ParameterizedTest(name = "with a {0} ms loader")
  @ValueSource(ints = {50, 7_000})
  void threeHundredCallersOnThreeJvmsCauseOneLoad(int loadMillis) {
    assertOneLoad(Application.CACHE, nodes, loadMillis);
  }

  @ParameterizedTest(name = "with a {0} ms loader")
  @ValueSource(ints = {50, 7_000})
  void threeHundredBusRequestsFromAJvmWithoutCorralCauseOneLoad(int loadMillis) {
    assertOneLoad(BusClient.CACHE, List.of(busClient), loadMillis);
  }

  @Test
  void editIsReadFromTheOtherNodesAtOnceWithOneLoadARound() {
    for (int round = 0; round < ROUNDS; round++) {
      List<Program> others = new ArrayList<>(nodes);
      Program writer = others.remove(round % nodes.size());
      int loadsBefore = origin.loads();

      Product edited = origin.edit(key);
      writer.invalidate(key);

      List<Answer> answers = new ArrayList<>(readTogether(others, key, 1));
      // The writer reads too, or it would have no old copy to serve in the next round.
      answers.add(writer.read(key));
      assertThat(answers).as("round %d", round).extracting(Answer::value).containsOnly(edited);
      assertThat(origin.loads() - loadsBefore).as("loads in round %d", round).isOne();
    }
  }

  @Test
  void editIsReadOverTheBusAtOnceWithOneLoadARound() {
    List<Long> getsBefore = counts("corral.gets", BusClient.CACHE);
    for (int round = 0; round < ROUNDS; round++) {
      int loadsBefore = origin.loads();

      Product edited = origin.edit(key);
      busClient.invalidate(key);

      // The bus deals requests out in turn, so three in a row reach all three nodes.
      List<Answer> answers = readTogether(List.of(busClient), key, 3);
      assertThat(answers).as("round %d", round).extracting(Answer::value).containsOnly(edited);
      assertThat(origin.loads() - loadsBefore).as("loads in round %d", round).isOne();
    }
    assertThat(growth("corral.gets", BusClient.CACHE, getsBefore)).containsOnly((long) ROUNDS);
  }

  private void assertOneLoad(String cache, List<Program> callers, int loadMillis) {
    origin.setDelay(Duration.ofMillis(loadMillis));
    int loadsBefore = origin.loads();
    List<Long> getsBefore = counts("corral.gets", cache);
    List<Long> preventedBefore = counts("corral.prevented.stampede", cache);

    List<Answer> answers = readTogether(callers, key, 300 / callers.size());

    assertThat(answers).hasSize(300).extracting(Answer::value).containsOnly(origin.current(key));
    assertThat(origin.loads() - loadsBefore).as("loads").isOne();
    assertThat(growth("corral.gets", cache, getsBefore)).containsExactly(100L, 100L, 100L);
    // No test can stop a node from asking just as the load ends. Its callers then find the value
    // stored, and are counted as hits.
    long hits =
        answers.stream()
            .filter(answer -> answer.source() == Source.LOCAL || answer.source() == Source.REDIS)
            .count();
    long prevented =
        growth("corral.prevented.stampede", cache, preventedBefore).stream().reduce(0L, Long::sum);
    assertThat(prevented).as("prevented loads, beside %d hits", hits).isEqualTo(299 - hits);
  }

  private static List<String> classpathWithoutCorral() {
    return Jvm.classpath().stream()
        .filter(
            entry ->
                !Path.of(entry).getFileName().toString().matches("corral-(?!fixtures).*\\.jar"))
        .toList();
  }

  private static boolean busIsConnected() {
    try {
      busClient.read(UUID.randomUUID().toString());
    } catch (IllegalStateException noHandlerYet) {
      return false;
    }
    return !counts("corral.gets", BusClient.CACHE).contains(0L);
  }

  private static List<Long> counts(String meter, String cache) {
    return nodes.stream().map(node -> node.count(meter, cache)).toList();
  }

  private static List<Long> growth(String meter, String cache, List<Long> before) {
    List<Long> now = counts(meter, cache);
    return IntStream.range(0, now.size()).mapToObj(i -> now.get(i) - before.get(i)).toList();
  }
}
