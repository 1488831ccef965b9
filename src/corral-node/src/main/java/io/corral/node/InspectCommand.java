package io.corral.node;

import io.corral.node.view.CopiesView;
import io.vertx.core.json.JsonObject;
import picocli.CommandLine.Command;

/** {@code corral inspect CACHE KEY}. */
@Command(
    name = "inspect",
    description = "Why is this value old? Show every copy of a key, loading nothing.")
final class InspectCommand extends EntryCommand {
  @Override
  Exit run(NodeClient node) throws InterruptedException {
    JsonObject copies = node.ask("GET", NodeClient.pathOf(cache, "copies", key), "nodes");
    return report(copies, new CopiesView(copies).lines());
  }
}
