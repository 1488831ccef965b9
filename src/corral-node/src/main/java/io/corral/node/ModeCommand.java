package io.corral.node;

import io.corral.impl.config.Fields;
import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.request.ModeChange;
import io.corral.node.view.Table;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code corral mode [MODE CACHE]}. */
@Command(name = "mode", description = "Throw the off switch, or show how it stands.")
final class ModeCommand extends ClientCommand {
  @Parameters(
      index = "0",
      arity = "0..1",
      paramLabel = "MODE",
      description = "normal, no-election or bypass.")
  @Nullable String mode;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "CACHE",
      description = "The cache to switch.")
  @Nullable String cache;

  @Option(names = "--all", description = "Switch all caches, replacing every earlier setting.")
  boolean all;

  @Override
  Exit run(NodeClient node) throws InterruptedException {
    if (mode == null && !all) {
      return show(node.status());
    }
    if (mode == null || all == (cache != null)) {
      throw misuse("give MODE with either CACHE or --all");
    }
    JsonObject change =
        all ? JsonObject.of("mode", mode) : JsonObject.of("mode", mode, "cache", cache);
    String chosen = Fields.spelling(ModeChange.of(change).mode());
    node.send("PUT", "/v1/mode", change);
    if (cache != null) {
      warnIfUndeclared(node, cache);
    }
    String subject = all ? "All caches are" : "Cache " + cache + " is";
    return report(change, subject + " in mode " + chosen + ", on every node.");
  }

  private Exit show(ClusterStatus status) {
    Table table = new Table("CACHE", "MODE");
    JsonObject modes = new JsonObject();
    for (String name : status.caches()) {
      String current = String.join(", ", status.modesOf(name));
      table.row(name, current);
      modes.put(name, current);
    }
    warnOfSilent(status.silentNodes());
    return report(
        JsonObject.of("caches", modes),
        modes.isEmpty() ? List.of("No node declares a cache.") : table.lines());
  }
}
