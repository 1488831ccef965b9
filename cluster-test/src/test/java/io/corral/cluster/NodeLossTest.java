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
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Nodes that stop, die and freeze. Each test starts with three, replacing any that were lost. */
class NodeLossTest {
  private static Cluster cluster;
  private static HttpOrigin origin;

  private final String key = UUID.randomUUID().toString();
  private List<Program> nodes;

  @BeforeAll
  static void startCluster() {
    cluster = new Cluster("test", ClusterSetup.on(RedisKind.STANDALONE));
    origin = cluster.origin();
  }

  @BeforeEach
  void replaceLostNodes() {
    nodes = cluster.nodes(3);
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @Test
  void redisAnswersWhatItHeldAfterAllNodesRestart() {
    List<String> keys = IntStream.range(0, 100).mapToObj(i -> key + "-" + i).toList();
    keys.forEach(each -> readTogether(nodes, each, 1));
    origin.edit(keys.get(0));
    nodes.get(0).invalidate(keys.get(0));
    nodes.get(1).read(keys.get(0));
    int loadsBefore = origin.loads();

    nodes.forEach(node -> node.process().stop());
    List<Program> restarted = cluster.nodes(3);

    for (String each : keys) {
      assertThat(readTogether(restarted, each, 1))
          .containsOnly(new Answer(origin.current(each), Source.REDIS));
    }
    assertThat(origin.loads()).isEqualTo(loadsBefore);
  }

  @Test
  void killedNodeDoesNotStopAnInvalidation() {
    cacheOnEveryNode();

    nodes.get(0).process().kill();
    Product edited = origin.edit(key);
    nodes.get(1).invalidate(key);

    assertThat(readTogether(nodes.subList(1, 3), key, 1))
        .extracting(Answer::value)
        .containsOnly(edited);
  }

  @Test
  void killedLeaderCostsOneMoreLoad() {
    Program leader = nodes.get(0);
    List<Program> followers = nodes.subList(1, 3);
    origin.hold(key);
    var unused = leader.startReads(key, 1);
    Wait.until("the leader is loading", () -> origin.loads(key) == 1);
    List<Future<List<Answer>>> reads =
        followers.stream().map(node -> node.startReads(key, 50)).toList();
    Wait.until(
        "the others follow",
        () -> followers.stream().allMatch(node -> node.status().flights(Application.CACHE) == 1));

    leader.process().kill();
    Wait.until("another node is loading", () -> origin.loads(key) > 1);
    // A slow load gives the last follower time to begin one too many.
    Wait.pass(Duration.ofSeconds(1));
    origin.release(key);

    assertThat(reads.stream().flatMap(read -> Wait.result(read).stream()))
        .hasSize(100)
        .extracting(Answer::value)
        .containsOnly(origin.current(key));
    assertThat(origin.loads(key)).isEqualTo(2);
  }

  @Test
  void frozenNodeDoesNotStopAnInvalidationAndWakesWithoutItsOldCopy() {
    cacheOnEveryNode();
    Program frozen = nodes.get(2);

    try {
      frozen.process().signal("STOP");
      Product edited = origin.edit(key);
      nodes.get(0).invalidate(key);

      assertThat(readTogether(nodes.subList(0, 2), key, 1))
          .extracting(Answer::value)
          .containsOnly(edited);
      frozen.process().signal("CONT");
      assertThat(frozen.read(key).value()).isEqualTo(edited);
    } finally {
      // Hazelcast may have dropped it, and would merge it back in the middle of the next test.
      frozen.process().kill();
    }
  }

  private void cacheOnEveryNode() {
    // This waits out the grace period of a new Redis, which would hide the wait for the lost node.
    nodes.get(0).invalidate(key);
    readTogether(nodes, key, 1);
    assertThat(readTogether(nodes, key, 1)).extracting(Answer::source).containsOnly(Source.LOCAL);
  }
}
