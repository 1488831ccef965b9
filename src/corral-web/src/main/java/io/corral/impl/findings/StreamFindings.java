package io.corral.impl.findings;

import io.corral.impl.config.Sizes;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

/**
 * A change stream that is behind, a node that could not read it, and the WAL that its slot holds.
 */
record StreamFindings(ClusterStatus status, Findings found) {
  private static final long MUCH_WAL = 1024 * Sizes.MB;
  private static final JsonObject NOTHING = new JsonObject();

  void judge() {
    status.nodes().stream()
        .flatMap(node -> node.getJsonObject("changes", NOTHING).fieldNames().stream())
        .distinct()
        .forEach(this::judge);
  }

  private void judge(String name) {
    Function<JsonObject, JsonObject> progress =
        node -> node.getJsonObject("changes", NOTHING).getJsonObject(name, NOTHING);
    Function<JsonObject, JsonObject> own =
        node -> node.getJsonObject("modules", NOTHING).getJsonObject("changes." + name, NOTHING);
    List<JsonObject> running =
        status.nodes().stream().filter(node -> !own.apply(node).isEmpty()).toList();
    List<JsonObject> troubled =
        running.stream().filter(node -> own.apply(node).containsKey("trouble")).toList();
    String trouble = Findings.firstTrouble(troubled.stream().map(own));
    String stream = "the change stream " + name;
    List<JsonObject> late =
        status.nodes().stream()
            .map(progress)
            .filter(seen -> seen.getLong("lagMs", 0L) > seen.getLong("maxLagMs", 0L))
            .toList();
    if (!late.isEmpty()) {
      JsonObject seen = late.get(0);
      found.problem(
          stream + " is " + Shown.time(seen.getLong("lagMs")) + " behind",
          trouble,
          "The values that depend on it expire after %s. %s"
              .formatted(Shown.time(seen.getLong("maxLagMs")), adviceFor(running, late))
              .strip());
    } else if (!troubled.isEmpty()) {
      found.warning(
          found.nameOf(troubled) + " cannot read " + stream, trouble, "It is not behind.");
    }
    running.stream()
        .map(node -> own.apply(node).getString("advice"))
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(
            advice -> found.warning(stream + " invalidates more than it needs to", advice, ""));
    long held =
        running.stream().mapToLong(node -> own.apply(node).getLong("walBytes", 0L)).max().orElse(0);
    if (held > MUCH_WAL) {
      found.warning(
          "the slot " + name + " holds " + Shown.size(held) + " of WAL",
          null,
          "It is freed once the stream has caught up, and old transactions have ended.");
    }
  }

  private static String adviceFor(List<JsonObject> running, List<JsonObject> late) {
    if (running.isEmpty()) {
      return "No node runs it: start one, or run corral remove-slot.";
    }
    return late.stream().anyMatch(seen -> seen.getValue("reader") == null)
        ? "No reader has followed all the tables that some node maps."
        : "";
  }
}
