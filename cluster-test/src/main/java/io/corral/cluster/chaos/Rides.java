package io.corral.cluster.chaos;

import static io.corral.cluster.chaos.Evidence.require;

import io.corral.cluster.net.ProxyNetwork.Cut;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Redis goes away under nodes that say they can ride. No cached key may be loaded again. */
final class Rides {
  private static final Duration OUTAGE = Duration.ofSeconds(20);
  private static final int KEYS = 5;

  private Rides() {}

  /** A standalone Redis is killed, and comes back empty. The other types are out of reach. */
  static void outage(Trial trial) {
    Cluster cluster = trial.cluster();
    if (cluster.setup().topology() == RedisKind.STANDALONE) {
      ride(cluster, () -> RedisFaults.outage(trial, OUTAGE));
      return;
    }
    ride(
        cluster,
        () -> {
          cluster
              .network()
              .cut(
                  Cut.CLOSED,
                  cluster.nodes().stream().map(Program::process).toList(),
                  cluster.redis().processes());
          Wait.pass(OUTAGE);
          cluster.network().heal();
        });
  }

  static void failOver(Cluster cluster) {
    ride(cluster, () -> RedisFaults.failOver(cluster));
  }

  private static void ride(Cluster cluster, Runnable loss) {
    List<Program> nodes = cluster.nodes();
    Recovery.awaitRide(cluster, OUTAGE);
    Untouched untouched = new Untouched(cluster, KEYS, nodes);
    Untouched readMeanwhile = new Untouched(cluster, KEYS, nodes.subList(0, 1));
    Untouched readAfterwards = new Untouched(cluster, KEYS, nodes.subList(0, 1));
    CompletableFuture<Void> fault =
        CompletableFuture.runAsync(loss, work -> new Thread(work).start());
    boolean rode = false;
    try {
      while (!fault.isDone()) {
        rode |= nodes.stream().allMatch(node -> node.status().isRiding());
        untouched.requireKept(0);
        if (rode) {
          readMeanwhile.requireKept(0);
        }
        Wait.pass(Duration.ofMillis(250));
      }
    } finally {
      fault.join();
    }
    require(rode, "the nodes were never seen riding");
    Recovery.await(cluster);
    untouched.requireKept(0);
    readAfterwards.requireKept(0);
  }
}
