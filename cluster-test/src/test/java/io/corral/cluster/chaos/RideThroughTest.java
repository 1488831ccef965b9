package io.corral.cluster.chaos;

import static io.corral.cluster.nodes.Program.readTogether;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.Source;
import io.corral.cluster.history.Checker;
import io.corral.cluster.history.History;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.nodes.Program.Answer;
import io.corral.cluster.nodes.Setup;
import io.corral.cluster.process.Wait;
import io.corral.cluster.redis.Fleet;
import io.corral.cluster.redis.Topology;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Three JVMs under traffic lose Redis. With {@code -Dcorral.fullLength=true} the figures are those
 * of production: a ride of 60 s, an outage of 30 s and the default overlaps.
 */
class RideThroughTest {
  private static final boolean FULL_LENGTH = Boolean.getBoolean("corral.fullLength");
  private static final Duration RIDE = Duration.ofSeconds(FULL_LENGTH ? 60 : 25);
  private static final Duration OUTAGE = Duration.ofSeconds(FULL_LENGTH ? 30 : 3);
  private static final Duration BETWEEN_READS = Duration.ofMillis(100);
  private static final int NODES = 3;

  enum Loss {
    DEAD(Topology.STANDALONE),
    FLUSHED(Topology.STANDALONE),
    SENTINEL_FAILOVER(Topology.SENTINEL),
    CLUSTER_FAILOVER(Topology.CLUSTER);

    private final Topology topology;

    Loss(Topology topology) {
      this.topology = topology;
    }

    Setup setup(Duration rideThrough) {
      Setup setup = Trial.setup(topology, rideThrough);
      return FULL_LENGTH ? setup.without("failoverOverlap") : setup;
    }

    void strike(Trial trial) {
      switch (this) {
        case DEAD -> RedisFaults.outage(trial, OUTAGE);
        case FLUSHED -> RedisFaults.flush(trial.cluster());
        case SENTINEL_FAILOVER, CLUSTER_FAILOVER -> RedisFaults.failOver(trial.cluster());
      }
    }
  }

  private static final Map<Loss, Fleet> fleets = new EnumMap<>(Loss.class);
  private static final Map<Loss, Founder> founders = new EnumMap<>(Loss.class);
  private static Cluster cluster;

  /** Nodes cannot ride in a young epoch. These begin them all early, so that they age together. */
  private record Founder(Vertx vertx, Future<Corral> node) {
    static Founder of(Setup setup, Fleet redis) {
      Vertx vertx = Vertx.vertx();
      CorralOptions options = new CorralOptions(setup.corral().copy().put("redis", redis.config()));
      return new Founder(vertx, Corral.create(vertx, options));
    }

    void leaveOnceTheGraceIsOver() {
      Corral corral = Wait.result(node);
      Wait.until(
          "the epoch is older than rideThrough",
          () -> Wait.result(corral.invalidateTag("any").map(true).otherwise(false)));
      Wait.result(corral.close());
    }
  }

  @BeforeAll
  static void startCluster() {
    cluster = new Cluster("ride", Setup.on(Topology.STANDALONE));
    for (Loss loss : Loss.values()) {
      fleets.put(loss, cluster.startRedis(loss.topology));
      founders.put(loss, Founder.of(loss.setup(RIDE), fleets.get(loss)));
    }
    cluster.nodes(NODES);
  }

  @AfterAll
  static void stopCluster() {
    founders.values().forEach(founder -> Wait.result(founder.vertx().close()));
    cluster.close();
  }

  @ParameterizedTest
  @EnumSource
  void untouchedKeysAreNotLoadedAgainAndMissesAreAnswered(Loss loss) throws Exception {
    founders.get(loss).leaveOnceTheGraceIsOver();
    cluster.switchTo(loss.setup(RIDE), fleets.get(loss));
    Trial trial = new Trial(cluster, NODES, 1);
    List<Program> nodes = cluster.nodes();
    List<String> held = IntStream.range(0, 5).mapToObj(i -> "held-" + loss + i).toList();
    held.forEach(key -> nodes.forEach(node -> node.read(key)));
    List<Integer> loadsBefore = held.stream().map(cluster.origin()::loads).toList();

    CompletableFuture<Void> fault =
        CompletableFuture.runAsync(
            () -> {
              loss.strike(trial);
              trial.resize(NODES);
            },
            work -> new Thread(work).start());
    boolean rode = false;
    do {
      rode |= nodes.stream().allMatch(node -> node.status().isRiding());
      assertHitsAndAMiss(nodes, held);
      Wait.pass(BETWEEN_READS);
    } while (!fault.isDone());
    fault.get(0, SECONDS);

    assertHitsAndAMiss(nodes, held);
    assertThat(held.stream().map(cluster.origin()::loads)).isEqualTo(loadsBefore);
    assertThat(Checker.check(trial.finish(), Trial.MAX_CONCURRENT_LOADS)).isEmpty();
    // A standalone Redis opens its next epoch at once, so a flush needs no ride.
    if (loss != Loss.FLUSHED) {
      assertThat(rode).as("the nodes were seen riding").isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  @EnabledIfSystemProperty(
      named = "corral.fullLength",
      matches = "true",
      disabledReason = "ChaosTest has the short form")
  void withoutRideThroughTheOriginStaysUnderItsLimit(Loss loss) {
    cluster.switchTo(loss.setup(Duration.ZERO));
    Trial trial = new Trial(cluster, NODES, 1);

    loss.strike(trial);
    trial.resize(NODES);

    History history = trial.finish();
    assertThat(Checker.check(history, Trial.MAX_CONCURRENT_LOADS)).isEmpty();
    System.out.printf("%s: most loads at once %s%n", loss, history.peakLoads());
  }

  private static void assertHitsAndAMiss(List<Program> nodes, List<String> held) {
    for (String key : held) {
      assertThat(readTogether(nodes, key, 1))
          .containsOnly(new Answer(cluster.origin().current(key), Source.LOCAL));
    }
    String missing = "missing-" + UUID.randomUUID();
    assertThat(readTogether(nodes, missing, 1))
        .extracting(Answer::value)
        .containsOnly(cluster.origin().current(missing));
  }
}
