package io.corral.impl.findings;

import static java.util.stream.Collectors.joining;

import io.corral.impl.findings.Finding.Level;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What the nodes have lately refused for lack of memory. */
record MemoryFindings(ClusterStatus status, Findings found) {

  void judge() {
    Map<String, List<JsonObject>> byUse = new TreeMap<>();
    for (JsonObject node : status.nodes()) {
      // A node of an earlier version has no budget.
      for (Object use : memoryOf(node).getJsonArray("refusing", new JsonArray())) {
        byUse.computeIfAbsent(use.toString(), absent -> new ArrayList<>()).add(node);
      }
    }
    byUse.forEach(this::judge);
  }

  private void judge(String use, List<JsonObject> nodes) {
    Refused refused = refusedOf(use);
    String figures =
        nodes.stream()
            .map(
                node ->
                    figuresOf(use, memoryOf(node))
                        + (nodes.size() == 1 ? "" : " on " + found.nameOf(List.of(node))))
            .collect(joining(", and ", "they hold ", ""));
    found.add(
        new Finding(
            // The other node gets its value elsewhere, so no call fails.
            use.equals("peers") ? Level.WARNING : Level.PROBLEM,
            found.nameOf(nodes, "is", "are") + " refusing " + refused.what + " for lack of memory",
            figures,
            refused.remedy + ", or raise maxMemory and the heap.",
            null));
  }

  private static String figuresOf(String use, JsonObject memory) {
    return "%s of the %s for work in flight"
        .formatted(
            Shown.size(memory.getJsonObject("byUse").getLong(use)),
            Shown.size(memory.getLong("forWork")));
  }

  private record Refused(String what, String remedy) {}

  private static Refused refusedOf(String use) {
    return switch (use) {
      case "reads" -> new Refused("reads that must wait", "Mend a slow origin, slow the callers");
      case "values" -> new Refused("values in flight", "Make the values smaller, slow the callers");
      case "writes" -> new Refused("writes", "Have the callers wait for their writes");
      case "invalidations" ->
          new Refused("invalidations", "Have the callers wait for them and repeat those that fail");
      case "bodies" -> new Refused("request bodies", "Send fewer or smaller ones at once");
      case "responses" ->
          new Refused("responses", "Look for clients that read large values slowly");
      case "peers" -> new Refused("answers to other nodes", "Make the values smaller");
      case "reports" -> new Refused("operators' calls", "Find what repeats them without waiting");
      default -> new Refused(use, "Slow the callers");
    };
  }

  private static JsonObject memoryOf(JsonObject node) {
    return node.getJsonObject("memory", new JsonObject());
  }
}
