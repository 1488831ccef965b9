package io.corral.node.view;

import static io.corral.node.view.Replies.objects;
import static java.util.stream.Collectors.joining;

import io.corral.Mode;
import io.corral.impl.config.Fields;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/**
 * A verdict on a cluster's status.
 *
 * @param problems what keeps Corral from working as it should
 * @param notes what is worth knowing, but was chosen or holds nothing up
 */
public record Health(List<String> problems, List<String> notes) {

  private static final long OLD_OUTBOX_MILLIS = 10_000;

  /** A node that has died soon leaves the roster, so only the caller can say how many to expect. */
  public static Health of(ClusterStatus status, int expectedNodes) {
    Health health = new Health(new ArrayList<>(), new ArrayList<>());
    int answered = status.nodes().size();
    if (answered < expectedNodes) {
      health.problems.add("only " + answered + " of " + expectedNodes + " nodes answered");
    }
    status.silentNodes().forEach(node -> health.problems.add("node " + node + " did not answer"));
    status.nodes().forEach(health::judgeNode);
    status.nodes().stream()
        .map(node -> node.getJsonObject("outbox"))
        .filter(Objects::nonNull)
        .max(Comparator.comparingLong(outbox -> outbox.getLong("ageMs", -1L)))
        .ifPresent(health::judgeOutbox);
    status.caches().forEach(cache -> health.judgeCache(status, cache));
    for (JsonObject difference : objects(status.json(), "differences")) {
      health.notes.add(
          difference.getString("option")
              + " differs: "
              + difference.getJsonObject("values").stream()
                  .map(value -> Json.encode(value.getValue()) + " on " + value.getKey())
                  .collect(joining(", ")));
    }
    return health;
  }

  public boolean isGood() {
    return problems.isEmpty();
  }

  private void judgeNode(JsonObject node) {
    String name = "node " + node.getString("node");
    JsonObject lease = node.getJsonObject("lease");
    String why = lease.containsKey("trouble") ? ": " + lease.getString("trouble") : "";
    if (!lease.getBoolean("held")) {
      problems.add(name + " has no lease" + why);
    } else if (lease.getBoolean("riding")) {
      problems.add(name + " is riding without Redis" + why);
    }
    long unlogged = node.getJsonObject("log").getLong("unlogged");
    if (unlogged > 0) {
      problems.add(name + " has " + Shown.count(unlogged, "invalidation") + " waiting for Redis");
    }
    JsonObject edges = node.getJsonObject("edges");
    for (String edge : edges.fieldNames()) {
      String trouble = edges.getJsonObject(edge).getString("trouble");
      if (trouble != null) {
        problems.add(name + " cannot purge " + edge + ": " + trouble);
      }
    }
    objects(node, "peers").stream()
        .filter(peer -> !peer.getBoolean("reached"))
        .forEach(peer -> problems.add(name + " has not reached node " + peer.getString("node")));
  }

  private void judgeOutbox(JsonObject outbox) {
    if (!outbox.getBoolean("readable")) {
      problems.add("no node can read the outbox");
      return;
    }
    long age = outbox.getLong("ageMs");
    if (age > OLD_OUTBOX_MILLIS) {
      problems.add(
          "the outbox has "
              + Shown.count(outbox.getLong("backlog"), "row")
              + " waiting, the oldest for "
              + Shown.time(age));
    }
    if (outbox.getLong("setAside") > 0) {
      notes.add("the outbox has " + Shown.count(outbox.getLong("setAside"), "row") + " set aside");
    }
  }

  private void judgeCache(ClusterStatus status, String cache) {
    String name = "cache " + cache;
    List<String> modes = status.modesOf(cache);
    if (modes.size() > 1) {
      problems.add(name + " is in different modes: " + String.join(", ", modes));
    } else if (!modes.contains(Fields.spelling(Mode.NORMAL))) {
      notes.add(name + " is in mode " + modes.get(0));
    }
    status.backlogsOf(cache).stream()
        .map(backlog -> backlog.getString("trouble"))
        .filter(Objects::nonNull)
        .findFirst()
        .ifPresent(trouble -> problems.add(name + " cannot deliver its writes: " + trouble));
    long letters = status.backlogOf(cache, "deadLetters");
    if (letters > 0) {
      notes.add(name + " has " + Shown.count(letters, "dead letter"));
    }
  }
}
