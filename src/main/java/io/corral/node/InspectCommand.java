package io.corral.node;

import io.corral.node.view.CopiesView;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code corral inspect CACHE KEY}. */
@Command(
    name = "inspect",
    description = "Why is this value old? Show every copy of a key, loading nothing.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class InspectCommand extends ClientCommand {
  @Parameters(index = "0", paramLabel = "CACHE", description = "The cache.")
  String cache;

  @Parameters(
      index = "1",
      paramLabel = "KEY",
      description = "The key; after --, if it starts with -.")
  String key;

  @Override
  Exit run(NodeClient node) throws IOException, InterruptedException {
    JsonObject copies = node.ask("GET", NodeClient.pathOf(cache, "copies", key), "nodes");
    return report(copies, new CopiesView(copies).lines());
  }
}
