package io.corral.node.view;

import io.vertx.core.json.JsonObject;
import java.util.Arrays;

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

  /** From a cache's part of one node's status. */
  static Traffic of(JsonObject cache) {
    JsonObject counts = cache.getJsonObject("counts");
    return new Traffic(
        sum(
            counts,
            "get_local",
            "get_redis",
            "get_peer",
            "get_origin",
            "get_fallback",
            "get_failed"),
        sum(counts, "get_local", "get_redis"),
        sum(counts, "get_failed"),
        sum(counts, "key_loaded"),
        sum(counts, "load_found", "load_absent", "load_failed", "load_timed_out"),
        cache.getDouble("loadTimeMs"));
  }

  Traffic plus(Traffic other) {
    return plus(other, 1);
  }

  Traffic minus(Traffic earlier) {
    return plus(earlier, -1);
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
