package io.corral.node;

import static java.util.Objects.requireNonNullElse;

import io.corral.ErrorCode;
import io.corral.changes.ChangeOptions;
import io.corral.changes.ChangeStream;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.sql.SQLException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code corral remove-slot FILE}. */
@Command(
    name = "remove-slot",
    description = {
      "Drop a change stream's slot and publication, and have the nodes forget it.",
      "First stop the stream on every node. It is safe to run again."
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class RemoveSlotCommand extends ClientCommand {
  @Parameters(paramLabel = "FILE", description = "A node file that still has the section changes.")
  Path file;

  @Override
  Exit run(NodeClient node) throws InterruptedException {
    NodeFile read = NodeFile.read(file, shell().environment());
    ChangeOptions changes = read.changes();
    if (changes == null) {
      throw misuse(file + " has no section changes");
    }
    String namespace = requireNonNullElse(read.corral().getNamespace(), "default");
    String slot = changes.slotIn(namespace);
    boolean existed;
    try {
      existed = ChangeStream.removeSlot(changes, namespace);
    } catch (SQLException e) {
      throw new CommandFailure(Exit.FAILED, Text.reason(e));
    }
    boolean forgotten = forget(node, slot);
    if (!forgotten) {
      tell(
          "Warning: the nodes have not been told, so the stream's values expire after maxLag;"
              + " run this again with the --url of a node");
    }
    return report(
        JsonObject.of("slot", slot, "removed", existed, "forgotten", forgotten),
        existed ? "The slot " + slot + " is removed." : "There is no slot " + slot + ".");
  }

  /** Freeing the database's disk must not wait for a node to be up. */
  private static boolean forget(NodeClient node, String slot) throws InterruptedException {
    try {
      node.send("DELETE", "/v1/changes/" + slot);
      return true;
    } catch (CommandFailure failure) {
      return failure.code().equals(ErrorCode.ABSENT.name());
    }
  }
}
