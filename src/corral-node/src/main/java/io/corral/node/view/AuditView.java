package io.corral.node.view;

import static java.util.stream.Collectors.joining;

import io.corral.impl.findings.Replies;
import io.corral.impl.findings.Shown;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;

/** The audits' part of {@code corral status}. It is empty if no cache is audited. */
final class AuditView {
  private AuditView() {}

  static List<String> of(JsonObject audits) {
    Table totals = new Table("AUDITED CACHE", "FRESH", "DIFFERS", "UNSURE");
    Table latest = new Table("DIFFERED IN", "FOUND", "AGE", "KEY AND TAGS");
    for (String cache : audits.fieldNames()) {
      JsonObject audit = audits.getJsonObject(cache);
      totals.row(
          cache,
          audit.getString("freshness"),
          Shown.number(audit.getLong("differs")),
          Shown.number(audit.getLong("unsure")));
      for (JsonObject found : Replies.objects(audit, "latest")) {
        latest.row(
            cache,
            Shown.time(found.getLong("foundMsAgo")) + " ago",
            Shown.time(found.getLong("ageMs")),
            Shown.name(found.getString("key")) + tagsOf(found));
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> table : List.of(totals.lines(), latest.lines())) {
      if (table.size() > 1) {
        lines.add("");
        lines.addAll(table);
      }
    }
    return lines;
  }

  private static String tagsOf(JsonObject found) {
    return found.getJsonArray("tags").stream()
        .map(tag -> Shown.name(tag.toString()))
        .collect(joining(" ", "  [", "]"));
  }
}
