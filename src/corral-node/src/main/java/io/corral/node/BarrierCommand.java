package io.corral.node;

import io.vertx.core.json.JsonObject;
import picocli.CommandLine.Command;

/** {@code corral barrier}. */
@Command(
    name = "barrier",
    description = "Wait until all that PostgreSQL has committed is invalidated on every node.")
final class BarrierCommand extends ClientCommand {
  @Override
  Exit run(NodeClient node) throws InterruptedException {
    node.send("POST", "/v1/barrier");
    return report(JsonObject.of("confirmed", true), "Every committed change is invalidated.");
  }
}
