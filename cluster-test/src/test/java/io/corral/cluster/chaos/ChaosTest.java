package io.corral.cluster.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.SecondLane;
import io.corral.cluster.history.Checker;
import io.corral.cluster.history.History;
import io.corral.cluster.history.Violation;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.outbox.PriceTable;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Wait;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The quick faults once each, on three JVMs under traffic, with a {@code rideThrough} of 0. The
 * node that is killed or frozen is the one that reads the slot, which shows all that any other
 * would.
 */
@EnabledOnOs(value = OS.LINUX, disabledReason = "cutting a link needs /proc")
@SecondLane
@Order(1)
class ChaosTest {
  private static final int NODES = 3;

  private static Cluster cluster;
  private static PriceTable prices;

  @BeforeAll
  static void startCluster() {
    cluster = new Cluster("chaos", Trial.tuned(RedisKind.STANDALONE, Duration.ZERO));
    cluster.addOptionalDependencies();
    prices = new PriceTable(cluster.processes());
  }

  @AfterEach
  void healWhatAFailureLeftCut() {
    cluster.network().heal();
  }

  @AfterAll
  static void stopCluster() {
    prices.close();
    cluster.close();
  }

  @ParameterizedTest(name = "{1} on {0}")
  @CsvSource({
    "STANDALONE, KILL_READER",
    "STANDALONE, FREEZE_READER",
    "STANDALONE, CLOSED_LINK",
    "STANDALONE, SILENT_LINK",
    "STANDALONE, SPLIT",
    "STANDALONE, OUTAGE",
    "STANDALONE, FLUSH",
    "STANDALONE, OLD_SNAPSHOT",
    "STANDALONE, EVICTION",
    "STANDALONE, STALE_DNS",
    "SENTINEL, FAILOVER",
    "SENTINEL, DEPOSED_PRIMARY",
    "CLUSTER, FAILOVER",
    "CLUSTER, DEPOSED_PRIMARY"
  })
  void readsStayFreshWritesArriveAndTheOriginStaysUnderItsLimit(RedisKind topology, Fault fault) {
    Trial trial = trialWith(Trial.tuned(topology, Duration.ZERO));

    trial.inflict(fault);

    assertThat(violationsOf(trial.finish())).as("in %s", trial.directory()).isEmpty();
  }

  @Test
  void checkerFindsTheStaleReadsOfAnEventualCacheThatIsCutOff() {
    Trial trial =
        trialWith(
            Trial.tuned(RedisKind.STANDALONE, Duration.ZERO).withCache("consistency", "eventual"));

    // The traffic is random: it may happen not to read any key that was edited during one cut.
    Wait.until(
        "the checker objects",
        () -> {
          trial.inflict(Fault.CLOSED_LINK);
          return violationsOf(trial.recorded()).stream()
              .anyMatch(one -> one.kind() == Violation.Kind.STALE_READ);
        });

    assertThat(violationsOf(trial.finish()))
        .extracting(Violation::kind)
        .containsOnly(Violation.Kind.STALE_READ);
  }

  private static Trial trialWith(ClusterSetup setup) {
    if (!cluster.setup().equals(setup)) {
      cluster.switchTo(setup);
    }
    return Trial.withWrites(cluster, prices, NODES, 1);
  }

  private static List<Violation> violationsOf(History history) {
    return Checker.checkWithWrites(history, Trial.MAX_CONCURRENT_LOADS);
  }
}
