package io.corral.cluster;

import static io.corral.cluster.Program.readTogether;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Source;
import io.corral.cluster.Program.Answer;
import io.corral.cluster.http.Origin;
import io.corral.cluster.http.Product;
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
  private static Origin origin;

  private final String key = UUID.randomUUID().toString();
  private List<Program> nodes;

  @BeforeAll
  static void startCluster() {
    cluster = new Cluster();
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
