package io.corral.impl.report;

import io.corral.Corral;
import io.corral.impl.metrics.HotKey;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;

/**
 * The JSON of {@link Corral#top}.
 *
 * <p>{@code nodesWithoutLoads} names nodes of an earlier version, which report no loads.
 */
public final class TopReport {
  private static final int LENGTH = 20;

  private TopReport() {}

  /** One node's part. */
  public static JsonObject of(List<HotKey> keys) {
    return JsonObject.of("keys", listOf(keys), "countsLoads", true);
  }

  public static JsonObject merge(String cache, List<JsonObject> nodes) {
    Collection<HotKey> keys =
        HotKey.merge(
            nodes.stream()
                .flatMap(node -> node.getJsonArray("keys", new JsonArray()).stream())
                .map(JsonObject.class::cast)
                .map(
                    key ->
                        new HotKey(
                            key.getString("key"),
                            key.getLong("reads"),
                            key.getLong("misses"),
                            key.getLong("loads", 0L),
                            key.getLong("refreshes", 0L),
                            key.getInteger("size"))));
    return new JsonObject()
        .put("cache", cache)
        .put("byReads", listOf(HotKey.By.READS.top(keys, LENGTH)))
        .put("byMisses", listOf(HotKey.By.MISSES.top(keys, LENGTH)))
        .put("byLoads", listOf(HotKey.By.LOADS.top(keys, LENGTH)))
        .put("byRefreshes", listOf(HotKey.By.REFRESHES.top(keys, LENGTH)))
        .put("bySize", listOf(HotKey.By.SIZE.top(keys, LENGTH)))
        .put("silentNodes", idsOf(nodes, node -> node.containsKey("error")))
        .put(
            "nodesWithoutLoads",
            idsOf(nodes, node -> node.containsKey("keys") && !node.containsKey("countsLoads")));
  }

  private static JsonArray idsOf(List<JsonObject> nodes, Predicate<JsonObject> which) {
    return new JsonArray(nodes.stream().filter(which).map(node -> node.getString("node")).toList());
  }

  private static JsonArray listOf(List<HotKey> keys) {
    JsonArray list = new JsonArray();
    keys.forEach(key -> list.add(jsonOf(key)));
    return list;
  }

  private static JsonObject jsonOf(HotKey key) {
    return new JsonObject()
        .put("key", key.key())
        .put("reads", key.reads())
        .put("misses", key.misses())
        .put("loads", key.loads())
        .put("refreshes", key.refreshes())
        .put("hitRatio", key.hitRatio())
        .put("size", key.size());
  }
}
