package io.corral.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Source;
import io.corral.cluster.chaos.Trial;
import io.corral.cluster.history.Checker;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.redis.RedisKind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Nodes come and go under traffic. They get SIGTERM while their own traffic is running. */
@SecondLane
class ScalingTest {
  private final Cluster cluster = new Cluster("scaling", Trial.defaults(RedisKind.STANDALONE));
  private final List<String> keys = IntStream.range(0, 50).mapToObj(i -> "kept-" + i).toList();
  private final Set<Program> filled = new HashSet<>();

  @AfterEach
  void stopCluster() {
    cluster.close();
  }

  @Test
  void fromOneNodeToSixAndBackWithRestartsNoReadFailsAndNewNodesFillFromRedis() {
    Trial trial = new Trial(cluster, 1, 1);
    Program first = cluster.nodes().get(0);
    keys.forEach(first::read);
    filled.add(first);

    for (int size : List.of(2, 4, 6, 5, 4, 3)) {
      resize(trial, size);
    }
    for (Program old : cluster.nodes()) {
      old.process().stop();
      resize(trial, 3);
    }
    resize(trial, 2);
    resize(trial, 1);

    assertThat(filled).as("six nodes and three restarts").hasSize(9);
    assertThat(keys.stream().map(cluster.origin()::loads)).containsOnly(1);
    assertThat(Checker.check(trial.finish(), Trial.MAX_CONCURRENT_LOADS)).isEmpty();
  }

  private void resize(Trial trial, int size) {
    trial.resize(size);
    for (Program node : cluster.nodes()) {
      Source expected = filled.add(node) ? Source.REDIS : Source.LOCAL;
      assertThat(keys.stream().map(key -> node.read(key).source()))
          .as("%s, one of %d", node.name(), size)
          .containsOnly(expected);
    }
  }
}
