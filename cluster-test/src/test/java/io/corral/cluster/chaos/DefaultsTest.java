package io.corral.cluster.chaos;

import static io.corral.cluster.nodes.Program.readTogether;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.history.Checker;
import io.corral.cluster.http.Product;
import io.corral.cluster.net.ProxyNetwork.Cut;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.nodes.Program.Answer;
import io.corral.cluster.programs.Application;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Wait;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer.OrderAnnotation;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Three JVMs that set no option. The order only saves time: the log grows old enough for a ride
 * while the roster forgets the node that was killed.
 */
@EnabledOnOs(value = OS.LINUX, disabledReason = "cutting a link needs /proc")
@Execution(ExecutionMode.CONCURRENT)
@Order(2)
@TestMethodOrder(OrderAnnotation.class)
class DefaultsTest {
  private static final int NODES = 3;

  private static Cluster cluster;

  @BeforeAll
  static void startCluster() {
    cluster = new Cluster("defaults", Trial.defaults(RedisKind.STANDALONE));
  }

  @AfterEach
  void healWhatAFailureLeftCut() {
    cluster.network().heal();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @Test
  @Order(1)
  @Execution(ExecutionMode.SAME_THREAD)
  void firstInvalidationOnAnEmptyRedisDoesNotWaitOutARide() {
    Program node = cluster.nodes(NODES).get(0);
    // The log must be young, however long the JVMs took to start.
    cluster.switchTo(cluster.setup());

    assertThat(node.confirms("first")).isTrue();

    assertThat(node.status().ride()).as("the log is still younger than a ride").isZero();
  }

  @Test
  @Order(2)
  @Execution(ExecutionMode.SAME_THREAD)
  void invalidationThatRedisMissedOutlivesItsNode() {
    List<Program> nodes = cluster.nodes(NODES);
    Recovery.await(cluster);
    Program writer = nodes.get(0);
    List<Program> peers = nodes.subList(1, NODES);
    readTogether(nodes, "missed", 1);
    String entry = String.join(":", "corral", Cluster.NAMESPACE, Application.CACHE, "1", "missed");
    Wait.until("Redis holds the entry", () -> holds(entry));
    cluster
        .network()
        .cut(
            Cut.CLOSED, nodes.stream().map(Program::process).toList(), cluster.redis().processes());

    Product edited = cluster.origin().edit("missed");
    assertThat(writer.confirms("missed")).isFalse();
    writer.process().kill();
    assertThat(holds(entry)).as("Redis still holds the old entry").isTrue();
    cluster.network().heal();
    for (Program peer : peers) {
      Wait.until(peer.name() + " has Redis again", () -> peer.confirms("another"));
    }

    assertThat(readTogether(peers, "missed", 1)).extracting(Answer::value).containsOnly(edited);
  }

  @Test
  @Order(3)
  @Execution(ExecutionMode.SAME_THREAD)
  void redisIsAwayFor20SecondsAndRestartsEmptyYetNoCachedKeyIsLoadedAgain() {
    // Idle nodes age as fast as busy ones, and leave the cores to other tests.
    cluster.nodes(NODES);
    Recovery.awaitRide(cluster, Duration.ZERO);

    assertNoReadFailsOrIsStale(Fault.RIDDEN_OUTAGE);
  }

  @Test
  @Order(4)
  @Execution(ExecutionMode.SAME_THREAD)
  void addressFailsOverWhileOldConnectionsStayOpen() {
    assertNoReadFailsOrIsStale(Fault.ADDRESS_TO_REPLICA);
  }

  private static void assertNoReadFailsOrIsStale(Fault fault) {
    Trial trial = new Trial(cluster, NODES, 1);

    trial.inflict(fault);

    assertThat(Checker.check(trial.finish(), Trial.MAX_CONCURRENT_LOADS))
        .as("in %s", trial.directory())
        .isEmpty();
  }

  private static boolean holds(String entry) {
    return cluster.redis().primary().server().text("EXISTS", entry).equals("1");
  }
}
