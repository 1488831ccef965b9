package io.corral.impl.findings;

import static java.util.stream.Collectors.joining;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Use;
import io.corral.impl.findings.Finding.Level;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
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
            found.nameOf(nodes, "is", "are") + " refusing " + wordsOf(use) + " for lack of memory",
            figures,
            remedyOf(use) + ", or raise maxMemory and the heap.",
            null));
  }

  private static String figuresOf(String use, JsonObject memory) {
    return "%s of the %s for work in flight"
        .formatted(
            Shown.size(memory.getJsonObject("byUse").getLong(use)),
            Shown.size(memory.getLong("forWork")));
  }

  /** A node of a later version may name a use that this one does not know. */
  private static String wordsOf(String use) {
    return Arrays.stream(Use.values())
        .filter(known -> Fields.spelling(known).equals(use))
        .map(Use::words)
        .findAny()
        .orElse(use);
  }

  private static String remedyOf(String use) {
    return switch (use) {
      case "reads" -> "Mend a slow origin, slow the callers";
      case "values" -> "Make the values smaller, slow the callers";
      case "writes" -> "Have the callers wait for their writes";
      case "invalidations" -> "Have the callers wait for them and repeat those that fail";
      case "bodies" -> "Send fewer or smaller ones at once";
      case "responses" -> "Look for clients that read large values slowly";
      case "peers" -> "Make the values smaller";
      case "reports" -> "Find what repeats them without waiting";
      default -> "Slow the callers";
    };
  }

  private static JsonObject memoryOf(JsonObject node) {
    return node.getJsonObject("memory", new JsonObject());
  }
}
