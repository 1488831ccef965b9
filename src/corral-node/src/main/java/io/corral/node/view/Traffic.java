package io.corral.node.view;

import static java.util.Objects.requireNonNull;

import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Shown;
import io.vertx.core.json.JsonObject;
import java.util.Arrays;
import java.util.Map;

/**
 * What a cache has counted, on one node or on many.
 *
 * @param reads all that have ended, failed ones included
 * @param loadedKeys the keys that loaders were asked for, refreshes and warming included
 * @param loads the calls of loaders that have ended
 */
public record Traffic(
    long reads, long hits, long failedReads, long loadedKeys, long loads, double loadMillis) {
  static final Traffic NONE = new Traffic(0, 0, 0, 0, 0, 0);

  /** Summed over the nodes, each since its start. */
  public static Traffic of(ClusterStatus status, String cache) {
    return status.partsOf(cache).values().stream().map(Traffic::of).reduce(NONE, Traffic::plus);
  }

  /** Only nodes that are in both count, or one that came or went would bring its whole past. */
  static Traffic between(ClusterStatus earlier, ClusterStatus later, String cache) {
    Map<String, JsonObject> before = earlier.partsOf(cache);
    return later.partsOf(cache).entrySet().stream()
        .filter(part -> before.containsKey(part.getKey()))
        .map(part -> of(part.getValue()).plus(of(requireNonNull(before.get(part.getKey()))), -1))
        .reduce(NONE, Traffic::plus);
  }

  /** From a cache's part of one node's status. */
  private static Traffic of(JsonObject cache) {
    JsonObject counts = cache.getJsonObject("counts");
    long hits = sum(counts, "get_local", "get_redis");
    long failed = sum(counts, "get_failed");
    return new Traffic(
        hits + failed + sum(counts, "get_peer", "get_origin", "get_fallback"),
        hits,
        failed,
        sum(counts, "key_loaded"),
        sum(counts, "load_found", "load_absent", "load_failed", "load_timed_out"),
        cache.getDouble("loadTimeMs"));
  }

  Traffic plus(Traffic other) {
    return plus(other, 1);
  }

  /** NaN without reads. */
  double hitRatio() {
    return (double) hits / reads;
  }

  String meanLoadTime() {
    return loads == 0 ? "-" : Shown.time(Math.round(loadMillis / loads));
  }

  private Traffic plus(Traffic other, int sign) {
    return new Traffic(
        reads + sign * other.reads,
        hits + sign * other.hits,
        failedReads + sign * other.failedReads,
        loadedKeys + sign * other.loadedKeys,
        loads + sign * other.loads,
        loadMillis + sign * other.loadMillis);
  }

  private static long sum(JsonObject counts, String... names) {
    return Arrays.stream(names).mapToLong(counts::getLong).sum();
  }
}
