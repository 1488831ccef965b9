package io.corral.impl.report;

import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/**
 * Finds the options that differ between nodes. A cache counts only on the nodes that declare it.
 */
public final class Differences {
  /** A node that does not show one of these is of a release that lacks it, and is not compared. */
  private static final Set<String> LATER_OPTIONS = Set.of("eventBus", "softTimeout", "traceKeys");

  private Differences() {}

  /** Takes the nodes' own statuses, and returns {@code [{option, values: {node: value}}]}. */
  public static JsonArray of(List<JsonObject> nodes) {
    Map<String, Map<String, JsonObject>> sections = new TreeMap<>();
    for (JsonObject node : nodes) {
      if (node.containsKey("options")) {
        BiConsumer<String, JsonObject> add =
            (path, holder) ->
                sections
                    .computeIfAbsent(path, absent -> new LinkedHashMap<>())
                    .put(node.getString("node"), holder.getJsonObject("options"));
        add.accept("", node);
        JsonObject caches = node.getJsonObject("caches");
        caches
            .fieldNames()
            .forEach(name -> add.accept("caches." + name + ".", caches.getJsonObject(name)));
      }
    }
    JsonArray differences = new JsonArray();
    sections.forEach((path, byNode) -> compare(path, byNode, differences));
    return differences;
  }

  private static void compare(String path, Map<String, JsonObject> byNode, JsonArray differences) {
    Set<String> names = new TreeSet<>();
    byNode.values().forEach(options -> names.addAll(options.fieldNames()));
    // It is fine to audit on only some nodes, or at different rates.
    names.remove("audit");
    for (String name : names) {
      JsonObject values = new JsonObject();
      byNode.forEach(
          (node, options) -> {
            if (options.containsKey(name) || !LATER_OPTIONS.contains(name)) {
              values.put(node, options.getValue(name));
            }
          });
      if (byNode.values().stream()
          .allMatch(options -> options.getValue(name) instanceof JsonObject)) {
        Map<String, JsonObject> nested = new LinkedHashMap<>();
        byNode.forEach((node, options) -> nested.put(node, options.getJsonObject(name)));
        compare(path + name + ".", nested, differences);
      } else if (values.stream().map(value -> Json.encode(value.getValue())).distinct().count()
          > 1) {
        differences.add(JsonObject.of("option", path + name, "values", values));
      }
    }
  }
}
