package io.corral.impl.report;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.audit.Auditor;
import io.corral.impl.audit.Mismatch;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.Counters;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** What the audits have found, on one node and over all. */
public final class AuditReport {
  private AuditReport() {}

  /** One node's audit of one cache. */
  public static JsonObject of(Counters<CacheEvent> counts, List<Mismatch> mismatches, long now) {
    JsonArray latest = new JsonArray();
    for (Mismatch found : mismatches) {
      latest.add(
          new JsonObject()
              .put("key", found.key())
              .put("ageMs", NANOSECONDS.toMillis(found.age()))
              .put("tags", new JsonArray(new ArrayList<>(found.tags())))
              .put("foundMsAgo", NANOSECONDS.toMillis(now - found.foundAt())));
    }
    return new JsonObject()
        .put("same", counts.of(CacheEvent.AUDIT_SAME).sum())
        .put("differs", counts.of(CacheEvent.AUDIT_DIFFERS).sum())
        .put("unsure", counts.of(CacheEvent.AUDIT_UNSURE).sum())
        .put("latest", latest);
  }

  /** Takes the nodes' own statuses, and returns the audit of each cache that any of them audits. */
  public static JsonObject merge(List<JsonObject> nodes) {
    Map<String, Map<String, JsonObject>> byCache = new TreeMap<>();
    for (JsonObject node : nodes) {
      JsonObject caches = node.getJsonObject("caches", new JsonObject());
      for (String cache : caches.fieldNames()) {
        JsonObject audit = caches.getJsonObject(cache).getJsonObject("audit");
        if (audit != null) {
          byCache
              .computeIfAbsent(cache, absent -> new LinkedHashMap<>())
              .put(node.getString("node"), audit);
        }
      }
    }
    JsonObject audits = new JsonObject();
    byCache.forEach((cache, byNode) -> audits.put(cache, total(byNode)));
    return audits;
  }

  private static JsonObject total(Map<String, JsonObject> byNode) {
    List<JsonObject> latest = new ArrayList<>();
    byNode.forEach(
        (node, audit) -> {
          for (Object found : audit.getJsonArray("latest")) {
            latest.add(((JsonObject) found).copy().put("node", node));
          }
        });
    latest.sort(Comparator.comparingLong(found -> found.getLong("foundMsAgo")));
    long same = sum(byNode, "same");
    long differs = sum(byNode, "differs");
    return new JsonObject()
        .put("freshness", freshness(same, same + differs))
        .put("same", same)
        .put("differs", differs)
        .put("unsure", sum(byNode, "unsure"))
        .put("latest", new JsonArray(latest.stream().limit(Auditor.MOST_LISTED).toList()));
  }

  private static long sum(Map<String, JsonObject> byNode, String outcome) {
    return byNode.values().stream().mapToLong(audit -> audit.getLong(outcome)).sum();
  }

  /** It rounds down, so that only a cache with no difference at all has 100%. */
  static String freshness(long same, long checks) {
    if (checks == 0) {
      return "no checks yet";
    }
    BigDecimal percent =
        BigDecimal.valueOf(100 * same).divide(BigDecimal.valueOf(checks), 2, RoundingMode.DOWN);
    return String.format(
        Locale.ROOT,
        "%s%% of %,d %s",
        percent.stripTrailingZeros().toPlainString(),
        checks,
        checks == 1 ? "check" : "checks");
  }
}
