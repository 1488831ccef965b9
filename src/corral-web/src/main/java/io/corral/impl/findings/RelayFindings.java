package io.corral.impl.findings;

import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What keeps invalidations from getting in through the outbox, or out to the edges. */
record RelayFindings(ClusterStatus status, Findings found) {
  private static final long OLD_OUTBOX_MILLIS = 10_000;
  private static final long LATE_PURGE_MILLIS = 3_000;
  private static final String OLD_VALUES = "Values from before a commit may still be served.";
  private static final String OLD_PAGES = "Visitors may be getting old pages from it.";

  void judge() {
    status.nodes().forEach(this::judgeEdges);
    judgeOutbox();
  }

  private void judgeEdges(JsonObject node) {
    JsonObject edges = node.getJsonObject("edges");
    for (String name : edges.fieldNames()) {
      JsonObject edge = edges.getJsonObject(name);
      String trouble = edge.getString("trouble");
      long lag = edge.getLong("lagMs", 0L);
      if (trouble != null) {
        found.problem(found.nameOf(List.of(node)) + " cannot purge " + name, trouble, OLD_PAGES);
      } else if (lag > LATE_PURGE_MILLIS) {
        found.warning(
            "the purging of " + name + " is " + Shown.time(lag) + " behind",
            Shown.count(edge.getLong("backlog"), "invalidation") + " waiting",
            OLD_PAGES);
      }
    }
  }

  private void judgeOutbox() {
    List<JsonObject> watching =
        status.nodes().stream().filter(node -> node.getValue("outbox") != null).toList();
    List<JsonObject> blind =
        watching.stream().filter(node -> !outboxOf(node).getBoolean("readable")).toList();
    if (!blind.isEmpty() && blind.size() == watching.size()) {
      found.problem("no node can read the outbox", troubleOf(blind), OLD_VALUES);
    } else if (!blind.isEmpty()) {
      found.warning(
          found.nameOf(blind) + " cannot read the outbox", troubleOf(blind), "Other nodes can.");
    }
    List<JsonObject> seeing = watching.stream().filter(node -> !blind.contains(node)).toList();
    seeing.stream()
        .map(RelayFindings::outboxOf)
        .max(Comparator.comparingLong(outbox -> outbox.getLong("ageMs")))
        .ifPresent(outbox -> judgeBacklog(outbox, troubleOf(seeing)));
  }

  private void judgeBacklog(JsonObject outbox, @Nullable String trouble) {
    long rows = outbox.getLong("backlog");
    long age = outbox.getLong("ageMs");
    if (age > OLD_OUTBOX_MILLIS || (rows > 0 && trouble != null)) {
      found.problem(
          "the outbox has "
              + Shown.count(rows, "row")
              + " waiting, the oldest for "
              + Shown.time(age),
          trouble,
          OLD_VALUES + (trouble == null ? " See that some node relays it." : ""));
    } else if (trouble != null) {
      found.warning("the outbox's relay has trouble", trouble, "No row is waiting.");
    }
    if (outbox.getLong("setAside") > 0) {
      found.warning(
          "the outbox has " + Shown.count(outbox.getLong("setAside"), "row") + " set aside",
          null,
          "They have invalidated nothing. The column set_aside_because says why.");
    }
  }

  private static @Nullable String troubleOf(List<JsonObject> nodes) {
    return Findings.firstTrouble(nodes.stream().map(RelayFindings::outboxOf));
  }

  private static JsonObject outboxOf(JsonObject node) {
    return node.getJsonObject("outbox");
  }
}
