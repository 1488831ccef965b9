package io.corral.node;

import io.corral.impl.config.Limits;
import io.corral.impl.config.UrlTemplate;
import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Health;
import io.corral.node.view.StatusView;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code corral status}. */
@Command(
    name = "status",
    description = "Show every node and cache, and exit with 7 if something is wrong.")
final class StatusCommand extends ClientCommand {
  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "Also unhealthy if fewer nodes than this answer.")
  int nodes = 1;

  @Option(
      names = "--dismiss",
      paramLabel = "NODE",
      description = "First stop naming this node as missing. The start of its id will do.")
  @Nullable String dismissed;

  @Override
  Exit run(NodeClient node) throws InterruptedException {
    Limits.between("--nodes", nodes, 1, 10_000);
    if (dismissed != null) {
      node.send("DELETE", "/v1/missing/" + UrlTemplate.encode(dismissed), new JsonObject());
    }
    ClusterStatus status = node.status();
    Health health = Health.of(status, nodes);
    JsonObject verdict =
        JsonObject.of(
            "healthy", health.isGood(), "problems", health.problems(), "notes", health.notes());
    report(verdict.mergeIn(status.json()), StatusView.of(status, health));
    return health.isGood() ? Exit.OK : Exit.UNHEALTHY;
  }
}
