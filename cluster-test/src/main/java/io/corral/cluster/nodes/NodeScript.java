package io.corral.cluster.nodes;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.testing.Checkout;
import io.corral.testing.Jvm;
import io.corral.testing.Wait;
import java.nio.file.Path;
import java.util.List;

/** A node that {@code scripts/corral node} runs. */
public final class NodeScript {
  private NodeScript() {}

  public static List<String> command(Path file) {
    return command(Jvm.OPTIONS, file);
  }

  public static List<String> command(List<String> jvmOptions, Path file) {
    String script = Checkout.resolve("scripts/corral").toString();
    String options = "JAVA_OPTS=" + String.join(" ", jvmOptions);
    return List.of("env", options, script, "node", file.toString());
  }

  public static boolean isReady(Endpoint node) {
    return Wait.result(node.get("/health/ready").map(true).otherwise(false));
  }

  public static NodeStatus status(Endpoint node) {
    return new NodeStatus(Wait.result(node.get("/v1/status")).body().toJsonObject());
  }
}
