package io.corral.impl.findings;

import static io.corral.impl.findings.Replies.objects;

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

  /** The nodes that answered. */
  public List<JsonObject> nodes() {
    return objects(json, "nodes").stream().filter(node -> !node.containsKey("error")).toList();
  }

  public List<JsonObject> silent() {
    return objects(json, "nodes").stream().filter(node -> node.containsKey("error")).toList();
  }

  /** Those that left without a goodbye. A node of an earlier version knows of none. */
  public List<JsonObject> missingNodes() {
    return json.containsKey("missing") ? objects(json, "missing") : List.of();
  }

  /** Each audited cache's totals, by its name. A node of an earlier version knows of none. */
  public JsonObject audits() {
    return json.getJsonObject("audits", new JsonObject());
  }

  /** The cache on each node that declares it, with the id of that {@code node}. */
  List<JsonObject> nodesOf(String cache) {
    return partsOf(cache).entrySet().stream()
        .map(part -> JsonObject.of("node", part.getKey()).mergeIn(part.getValue()))
        .toList();
  }

  public long sumOf(String cache, String field) {
    return partsOf(cache).values().stream().mapToLong(part -> part.getLong(field)).sum();
  }

  /** Each node's last look at the cache's one queue; none unless it writes behind. */
  public List<JsonObject> backlogsOf(String cache) {
    return partsOf(cache).values().stream()
        .map(part -> part.getJsonObject("backlog"))
        .filter(Objects::nonNull)
        .toList();
  }

  public long backlogOf(String cache, String field) {
    return backlogsOf(cache).stream().mapToLong(seen -> seen.getLong(field)).max().orElse(0);
  }

  /** The cache on each node that declares it, by the id of that node. */
  public Map<String, JsonObject> partsOf(String cache) {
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
