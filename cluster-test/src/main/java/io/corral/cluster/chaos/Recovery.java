package io.corral.cluster.chaos;

import io.corral.Source;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.net.ProxyNetwork.Cut;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.nodes.Program.Answer;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** What a cluster must come back to after a fault. No status says when it has, so this probes. */
public final class Recovery {
  private static final int CALLERS = 5;

  /** Long enough for a node that is left out of an election to begin a load of its own. */
  private static final Duration SLOW_LOAD = Duration.ofMillis(200);

  private Recovery() {}

  /** Waits until the nodes reach each other, each confirms, and a stampede is one load. */
  public static void await(Cluster cluster) {
    List<Program> nodes = cluster.nodes();
    Wait.until("Redis has settled", cluster.redis()::isSettled);
    awaitGroupOf(cluster, nodes);
    for (Program node : nodes) {
      Wait.until(node.name() + " confirms an invalidation", () -> node.confirms(newKey()));
    }
    NodeStatus.awaitStableRoster(() -> nodes.stream().map(Program::status).toList());
    Wait.until("a stampede on all nodes costs one load", () -> sharesOneLoad(cluster, nodes));
  }

  /** Waits until these nodes are in touch with each other, and count on no other. */
  static void awaitGroupOf(Cluster cluster, List<Program> group) {
    List<String> names = group.stream().map(Program::name).toList();
    int size = group.size();
    if (cluster.setup().isClustered()) {
      Wait.until(
          "Hazelcast has a cluster of " + names,
          () -> group.stream().allMatch(node -> node.members() == size));
    } else {
      // A peer stays "reached" once it has been greeted, so only its answer shows that it still is.
      Wait.until(
          names + " answer each other through Redis",
          () ->
              group.stream()
                  .map(Program::status)
                  .allMatch(status -> status.isSettledAmong(size) && status.answers() == size));
    }
  }

  /** Waits until every node says that it could ride for longer than this. */
  static void awaitRide(Cluster cluster, Duration least) {
    List<Program> nodes = cluster.nodes();
    Wait.until(
        "the nodes can ride",
        () -> nodes.stream().allMatch(node -> node.status().ride().compareTo(least) > 0));
  }

  /** With no traffic: waits until the node applies a record that Redis cannot have given it. */
  static void awaitHearsOverTheBus(Cluster cluster, Program node) {
    List<Program> nodes = cluster.nodes();
    Program writer = nodes.get((nodes.indexOf(node) + 1) % nodes.size());
    Wait.until(
        node.name() + " hears an invalidation over the bus",
        () -> {
          cluster.nodes(nodes.size());
          cluster.network().cut(Cut.SILENT, List.of(node.process()), cluster.redis().processes());
          boolean heard =
              writer.confirms(newKey()) && node.status().position() == writer.status().position();
          cluster.network().heal();
          return heard;
        });
  }

  private static boolean sharesOneLoad(Cluster cluster, List<Program> nodes) {
    String key = newKey();
    cluster.origin().hold(key);
    List<Future<List<Answer>>> reads =
        nodes.stream().map(node -> node.startReads(key, CALLERS)).toList();
    Wait.until("the load has begun", () -> cluster.origin().loads(key) > 0);
    Wait.pass(SLOW_LOAD);
    cluster.origin().release(key);
    long followers =
        reads.stream().filter(read -> Wait.result(read).get(0).source() == Source.PEER).count();
    return cluster.origin().loads(key) == 1 && followers == nodes.size() - 1;
  }

  private static String newKey() {
    return "probe-" + UUID.randomUUID();
  }
}
