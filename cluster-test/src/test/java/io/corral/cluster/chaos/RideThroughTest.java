package io.corral.cluster.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.cluster.SecondLane;
import io.corral.cluster.history.Checker;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.redis.Fleet;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Three JVMs under traffic, with a {@code rideThrough} that is set, lose their primary. */
@SecondLane
class RideThroughTest {
  private static final Duration RIDE = Duration.ofSeconds(25);
  private static final List<RedisKind> TOPOLOGIES = List.of(RedisKind.SENTINEL, RedisKind.CLUSTER);
  private static final int NODES = 3;

  private static final Map<RedisKind, Fleet> fleets = new EnumMap<>(RedisKind.class);
  private static final Map<RedisKind, Founder> founders = new EnumMap<>(RedisKind.class);
  private static Cluster cluster;

  /** Nodes cannot ride in a young epoch. These begin them all early, so that they age together. */
  private record Founder(Vertx vertx, Future<Corral> node) {
    static Founder of(ClusterSetup setup, Fleet redis) {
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
    cluster = new Cluster("ride", ClusterSetup.on(RedisKind.STANDALONE));
    for (RedisKind topology : TOPOLOGIES) {
      fleets.put(topology, cluster.startRedis(topology));
      founders.put(topology, Founder.of(Trial.tuned(topology, RIDE), fleets.get(topology)));
    }
    cluster.nodes(NODES);
  }

  @AfterAll
  static void stopCluster() {
    founders.values().forEach(founder -> Wait.result(founder.vertx().close()));
    cluster.close();
  }

  @ParameterizedTest
  @FieldSource("TOPOLOGIES")
  void untouchedKeysAreNotLoadedAgainAndMissesAreAnswered(RedisKind topology) {
    founders.get(topology).leaveOnceTheGraceIsOver();
    cluster.switchTo(Trial.tuned(topology, RIDE), fleets.get(topology));
    Trial trial = new Trial(cluster, NODES, 1);

    trial.inflict(Fault.RIDDEN_FAILOVER);

    assertThat(Checker.check(trial.finish(), Trial.MAX_CONCURRENT_LOADS)).isEmpty();
  }
}
