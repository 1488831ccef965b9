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
      "First restart the nodes without the section changes. It is safe to run again."
    })
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class RemoveSlotCommand extends ClientCommand {
  private static final String DEFAULT_NAMESPACE = "default";

  @Parameters(paramLabel = "FILE", description = "A node file that still has the section changes.")
  Path file;

  @Override
  Exit run(NodeClient node) throws InterruptedException {
    NodeFile read = NodeFile.read(file, shell().environment());
    ChangeOptions changes = read.changes();
    if (changes == null) {
      throw misuse(file + " has no section changes");
    }
    String namespace = requireNonNullElse(read.corral().getNamespace(), DEFAULT_NAMESPACE);
    String slot = changes.slotIn(namespace);
    boolean existed;
    try {
      existed = ChangeStream.removeSlot(changes, namespace);
    } catch (SQLException e) {
      throw new CommandFailure(Exit.FAILED, Text.reason(e));
    }
    boolean forgotten = forget(node, namespace, slot);
    if (!forgotten) {
      tell(
          "Warning: the nodes have not been told, so the stream's values expire after maxLag;"
              + " run this again with the --url of a node of that namespace");
    }
    return report(
        JsonObject.of("slot", slot, "removed", existed, "forgotten", forgotten),
        existed ? "The slot " + slot + " is removed." : "There is no slot " + slot + ".");
  }

  /** Freeing the database's disk must not wait for a node to be up. */
  private static boolean forget(NodeClient node, String namespace, String slot)
      throws InterruptedException {
    try {
      JsonObject options = node.status().nodes().get(0).getJsonObject("options");
      if (!namespace.equals(options.getString("namespace", DEFAULT_NAMESPACE))) {
        return false;
      }
      node.send("DELETE", "/v1/changes/" + slot);
      return true;
    } catch (CommandFailure failure) {
      return failure.code().equals(ErrorCode.ABSENT.name());
    }
  }
}
