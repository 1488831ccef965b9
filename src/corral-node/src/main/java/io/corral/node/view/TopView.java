package io.corral.node.view;

import static io.corral.impl.findings.Replies.objects;
import static java.util.Objects.requireNonNullElse;

import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Shown;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What {@code corral top} prints. Loads come first, since they are what the origin feels. */
public final class TopView {
  /** The rankings of a reply to {@code GET /v1/caches/{cache}/top}. */
  public static final List<String> RANKINGS =
      List.of("byLoads", "byRefreshes", "byMisses", "byReads", "bySize");

  private static final String SPAN = "in the last one to two minutes";

  private TopView() {}

  public static List<String> ofCache(JsonObject top) {
    if (top.getJsonArray("byReads").isEmpty() && top.getJsonArray("byLoads").isEmpty()) {
      return List.of("No reads of cache " + top.getString("cache") + " " + SPAN + ".");
    }
    List<String> lines = new ArrayList<>(loadsAndMisses(List.of(top), Integer.MAX_VALUE));
    lines.addAll(List.of("", "Most read:"));
    lines.addAll(table(keysOf(top, "byReads").toList()));
    lines.addAll(List.of("", "Largest:"));
    lines.addAll(table(keysOf(top, "bySize").toList()));
    return lines;
  }

  /** Each cache's rates between two statuses, the one that loads most first. */
  public static List<JsonObject> rates(ClusterStatus before, ClusterStatus after, double seconds) {
    List<JsonObject> caches = new ArrayList<>();
    for (String cache : after.caches()) {
      Traffic traffic = Traffic.between(before, after, cache);
      caches.add(
          new JsonObject()
              .put("cache", cache)
              .put("loadedKeysPerSecond", traffic.loadedKeys() / seconds)
              .put("readsPerSecond", traffic.reads() / seconds)
              .put("hitRatio", traffic.reads() == 0 ? null : traffic.hitRatio())
              .put(
                  "meanLoadMs",
                  traffic.loads() == 0 ? null : traffic.loadMillis() / traffic.loads())
              .put("runningLoads", after.sumOf(cache, "runningLoads"))
              .put("waitingLoads", after.sumOf(cache, "waitingLoads"))
              .put("mode", String.join(", ", after.modesOf(cache))));
    }
    caches.sort(Comparator.comparingDouble(cache -> -cache.getDouble("loadedKeysPerSecond")));
    return caches;
  }

  /** Takes the {@link #rates}, each with its cache's rankings merged in. */
  public static List<String> ofCluster(List<JsonObject> caches, int limit) {
    if (caches.isEmpty()) {
      return List.of("No node declares a cache.");
    }
    Table table =
        new Table(
            "CACHE", "KEYS LOADED/S", "READS/S", "HITS", "MEAN LOAD", "RUNNING", "WAITING", "MODE");
    for (JsonObject cache : caches) {
      Double loadTime = cache.getDouble("meanLoadMs");
      table.row(
          cache.getString("cache"),
          Shown.decimal(cache.getDouble("loadedKeysPerSecond")),
          Shown.decimal(cache.getDouble("readsPerSecond")),
          Shown.percent(requireNonNullElse(cache.getDouble("hitRatio"), Double.NaN)),
          loadTime == null ? "-" : Shown.time(Math.round(loadTime)),
          Shown.number(cache.getLong("runningLoads")),
          Shown.number(cache.getLong("waitingLoads")),
          cache.getString("mode"));
    }
    List<String> lines = new ArrayList<>(List.of("Loads from the origin, now:"));
    lines.addAll(table.lines());
    lines.add("");
    lines.addAll(loadsAndMisses(caches, limit));
    return lines;
  }

  private static Stream<JsonObject> keysOf(JsonObject top, String ranking) {
    return objects(top, ranking).stream()
        .map(key -> key.copy().put("cache", top.getString("cache")));
  }

  private static List<String> loadsAndMisses(List<JsonObject> tops, int limit) {
    List<String> lines = new ArrayList<>(List.of("Most loaded, " + SPAN + ":"));
    lines.addAll(table(leaders(tops, "byLoads", "loads", limit)));
    lines.addAll(List.of("", "Most missed:"));
    lines.addAll(table(leaders(tops, "byMisses", "misses", limit)));
    return lines;
  }

  private static List<JsonObject> leaders(
      List<JsonObject> tops, String ranking, String field, int limit) {
    return tops.stream()
        .flatMap(top -> keysOf(top, ranking))
        .sorted(Comparator.comparingLong(key -> -key.getLong(field)))
        .limit(limit)
        .toList();
  }

  /** A node of an earlier version does not count a key's loads. */
  private static String numberOf(JsonObject key, String field) {
    return key.containsKey(field) ? Shown.number(key.getLong(field)) : "-";
  }

  private static List<String> table(List<JsonObject> keys) {
    Table table =
        new Table("LOADS", "REFRESHES", "MISSES", "READS", "HITS", "SIZE", "CACHE", "KEY");
    for (JsonObject key : keys) {
      table.row(
          numberOf(key, "loads"),
          numberOf(key, "refreshes"),
          Shown.number(key.getLong("misses")),
          Shown.number(key.getLong("reads")),
          Shown.percent(requireNonNullElse(key.getDouble("hitRatio"), Double.NaN)),
          Shown.size(key.getLong("size")),
          key.getString("cache"),
          Shown.name(key.getString("key")));
    }
    return keys.isEmpty() ? List.of("none") : table.lines();
  }
}
