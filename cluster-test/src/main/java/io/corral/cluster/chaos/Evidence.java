package io.corral.cluster.chaos;

import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.testing.Wait;
import java.util.List;

/** What shows that a fault took effect. */
final class Evidence {
  private Evidence() {}

  static String epochOf(Cluster cluster) {
    return cluster.redis().primary().server().text("HGET", Cluster.CONTROL, "epoch");
  }

  static void awaitEpochAfter(String epoch, List<Program> nodes) {
    require(!epoch.isEmpty(), "Redis had no log");
    Wait.until(
        "the nodes are in a new epoch",
        () -> nodes.stream().noneMatch(node -> node.status().epoch().equals(epoch)));
  }

  static void require(boolean tookEffect, String otherwise) {
    if (!tookEffect) {
      throw new IllegalStateException("the fault did not take effect: " + otherwise);
    }
  }
}
