package io.corral.impl.findings;

import static java.util.concurrent.TimeUnit.MINUTES;

import io.corral.impl.config.Text;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** What the audit of one cache has found. */
record AuditFindings(ClusterStatus status, String cache, Findings found) {
  /** As long as the alert lasts. */
  private static final long RECENT_MILLIS = MINUTES.toMillis(15);

  void judge() {
    JsonObject audit = status.audits().getJsonObject(cache);
    List<JsonObject> latest = audit == null ? List.of() : Replies.objects(audit, "latest");
    if (audit == null || latest.isEmpty() || latest.get(0).getLong("foundMsAgo") > RECENT_MILLIS) {
      return;
    }
    JsonObject last = latest.get(0);
    found.warning(
        "cache " + cache + " has served values that differ from its origin",
        "the audit has found %s; the last was of key %s, %s ago"
            .formatted(
                Shown.number(audit.getLong("differs")),
                Text.quote(last.getString("key")),
                Shown.time(last.getLong("foundMsAgo"))),
        "It has invalidated those. Look for a writer that does not invalidate, or does so late.");
  }
}
