package io.corral.node;

import io.corral.node.view.CopiesView;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code corral inspect CACHE KEY}. */
@Command(
    name = "inspect",
    description = "Why is this value old? Show every copy of a key, loading nothing.")
final class InspectCommand extends ClientCommand {
  @Mixin final EntryParameters entry = new EntryParameters();

  @Override
  Exit run(NodeClient node) throws IOException, InterruptedException {
    JsonObject copies =
        node.ask("GET", NodeClient.pathOf(entry.cache, "copies", entry.key), "nodes");
    return report(copies, new CopiesView(copies).lines());
  }
}
