package io.corral.node.view;

import static io.corral.node.view.Replies.objects;
import static java.util.Objects.requireNonNull;

import io.vertx.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The reply to {@code GET /v1/status}, by node and by cache. */
public record ClusterStatus(JsonObject json) {

  /** The nodes that are on the roster, but did not answer. */
  public List<String> silentNodes() {
    return silent().stream().map(node -> node.getString("node")).toList();
  }

  /** Those that any node declares, in order. */
  public List<String> caches() {
    return nodes().stream()
        .flatMap(node -> node.getJsonObject("caches").fieldNames().stream())
        .distinct()
        .sorted()
        .toList();
  }

  /** One mode, unless the nodes disagree. */
  public List<String> modesOf(String cache) {
    return partsOf(cache).values().stream().map(part -> part.getString("mode")).distinct().toList();
  }

  /** Summed over the nodes, each since its start. */
  public Traffic trafficOf(String cache) {
    return partsOf(cache).values().stream().map(Traffic::of).reduce(Traffic.NONE, Traffic::plus);
  }

  /** Only nodes that are in both count, or one that came or went would bring its whole past. */
  Traffic trafficSince(ClusterStatus earlier, String cache) {
    Map<String, JsonObject> before = earlier.partsOf(cache);
    return partsOf(cache).entrySet().stream()
        .filter(part -> before.containsKey(part.getKey()))
        .map(
            part ->
                Traffic.of(part.getValue())
                    .minus(Traffic.of(requireNonNull(before.get(part.getKey())))))
        .reduce(Traffic.NONE, Traffic::plus);
  }

  /** The nodes that answered. */
  List<JsonObject> nodes() {
    return objects(json, "nodes").stream().filter(node -> !node.containsKey("error")).toList();
  }

  List<JsonObject> silent() {
    return objects(json, "nodes").stream().filter(node -> node.containsKey("error")).toList();
  }

  /** Those that left without a goodbye. A node of an earlier version knows of none. */
  List<JsonObject> missingNodes() {
    return json.containsKey("missing") ? objects(json, "missing") : List.of();
  }

  /** The cache on each node that declares it, with the id of that {@code node}. */
  List<JsonObject> nodesOf(String cache) {
    return partsOf(cache).entrySet().stream()
        .map(part -> JsonObject.of("node", part.getKey()).mergeIn(part.getValue()))
        .toList();
  }

  long sumOf(String cache, String field) {
    return partsOf(cache).values().stream().mapToLong(part -> part.getLong(field)).sum();
  }

  /** Each node's last look at the cache's one queue; none unless it writes behind. */
  List<JsonObject> backlogsOf(String cache) {
    return partsOf(cache).values().stream()
        .map(part -> part.getJsonObject("backlog"))
        .filter(Objects::nonNull)
        .toList();
  }

  long backlogOf(String cache, String field) {
    return backlogsOf(cache).stream().mapToLong(seen -> seen.getLong(field)).max().orElse(0);
  }

  private Map<String, JsonObject> partsOf(String cache) {
    Map<String, JsonObject> parts = new LinkedHashMap<>();
    for (JsonObject node : nodes()) {
      JsonObject part = node.getJsonObject("caches").getJsonObject(cache);
      if (part != null) {
        parts.put(node.getString("node"), part);
      }
    }
    return parts;
  }
}
