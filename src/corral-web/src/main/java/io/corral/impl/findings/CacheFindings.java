package io.corral.impl.findings;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** What is the matter with one cache. */
record CacheFindings(ClusterStatus status, String cache, Findings found) {
  private static final long OLD_BACKLOG_MILLIS = 10_000;

  void judge() {
    judgeMode();
    List<JsonObject> parts = status.nodesOf(cache);
    found.judgeCalls(
        "loads of " + name(),
        parts,
        "loads",
        "Reads that miss fail, or get an old value where staleIfError allows it.");
    found.judgeCalls("writes of " + name(), parts, "writes", "Their callers were told.");
    judgeValues(parts);
    judgeBacklog(parts);
    new AuditFindings(status, cache, found).judge();
  }

  private void judgeMode() {
    List<String> modes = status.modesOf(cache);
    if (modes.size() > 1) {
      found.problem(
          name() + " is in different modes", String.join(", ", modes), "Set the mode again.");
    } else if (!modes.contains("normal")) {
      found.warning(
          name() + " is in mode " + modes.get(0),
          null,
          modes.contains("bypass") ? "Its reads go to the origin." : "Each node loads for itself.");
    }
  }

  private void judgeValues(List<JsonObject> parts) {
    List<Object> recent =
        parts.stream()
            .flatMap(part -> part.getJsonArray("recent", new JsonArray()).stream())
            .toList();
    String unstored = name() + " has values that it cannot store";
    String unreadable = name() + " has stored values that it cannot read";
    if (recent.contains("value_too_large")) {
      found.warning(unstored, "they are above maxValueSize", "Every read of them loads.");
    }
    if (recent.contains("too_many_tags")) {
      found.warning(unstored, "they have too many tags", "Every read of them loads.");
    }
    if (recent.contains("storing_forbidden")) {
      found.warning(
          unstored,
          "its loader or origin has forbidden it for every recent load, as with no-cache",
          "Every read of them loads.");
    }
    if (recent.contains("redis_read_skipped") || recent.contains("redis_write_skipped")) {
      found.warning(
          name() + " is going without Redis's entries",
          "Redis, or the network to it, is slow",
          "Reads that miss the local tier go to the origin, within maxConcurrentLoads.");
    }
    if (recent.contains("corrupt_entry")) {
      found.warning(unreadable, "they are corrupt, or in another format", "They are loaded again.");
    }
    if (recent.contains("undecodable_value")) {
      found.warning(
          unreadable, "its codec refuses them", "If their type has changed, raise its version.");
    }
  }

  private void judgeBacklog(List<JsonObject> parts) {
    long writes = status.backlogOf(cache, "writes");
    long age = status.backlogOf(cache, "ageMs");
    String waiting = Shown.count(writes, "write") + " queued, the oldest for " + Shown.time(age);
    String trouble = Findings.firstTrouble(status.backlogsOf(cache).stream());
    if (trouble == null
        && writes > 0
        && parts.stream().noneMatch(part -> part.getBoolean("canWrite"))) {
      trouble = "no node that answered has a writer";
    }
    if (trouble != null) {
      found.problem(
          name() + " cannot deliver its writes",
          trouble,
          writes == 0 ? "" : "It has " + waiting + ". They will be tried again.");
    } else if (writes > 0 && age > OLD_BACKLOG_MILLIS) {
      found.warning(name() + " has " + waiting, null, "Reads see them, but the origin does not.");
    }
    if (status.backlogsOf(cache).stream().anyMatch(seen -> seen.getBoolean("noEviction", false))) {
      found.warning(
          name() + " will refuse writes once cached values have filled Redis",
          "Redis has a maxmemory, and its maxmemory-policy is noeviction",
          "Set that to volatile-lru, which evicts cached values and never the queue.");
    }
    long letters = status.backlogOf(cache, "deadLetters");
    if (letters > 0) {
      found.warning(
          name() + " has " + Shown.count(letters, "dead letter"),
          null,
          "Retry or discard what the origin rejected. The command dead-letters list gives the"
              + " reasons.");
    }
  }

  private String name() {
    return "cache " + cache;
  }
}
