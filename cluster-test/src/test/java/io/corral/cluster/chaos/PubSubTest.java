package io.corral.cluster.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.history.Checker;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Setup;
import io.corral.cluster.nodes.Transport;
import io.corral.cluster.redis.Topology;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** JVMs that share only Redis, under traffic and with default options. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "the history needs one clock for all processes")
class PubSubTest {
  @Test
  void readsStayFreshAndNodesReachEachOtherAgainWhenSubscriptionsAreDropped() {
    Setup setup = Trial.defaults(Topology.STANDALONE).over(Transport.REDIS);
    try (Cluster cluster = new Cluster("pubsub", setup)) {
      Trial trial = new Trial(cluster, 2, 1);

      trial.inflict(Fault.DROPPED_SUBSCRIPTIONS);

      assertThat(Checker.check(trial.finish(), Trial.MAX_CONCURRENT_LOADS))
          .as("in %s", trial.directory())
          .isEmpty();
    }
  }
}
