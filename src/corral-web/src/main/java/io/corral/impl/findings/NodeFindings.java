package io.corral.impl.findings;

import static io.corral.impl.findings.Replies.objects;
import static java.util.stream.Collectors.joining;

import io.corral.impl.findings.Finding.Level;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What is the matter with the nodes, and with their Redis. */
record NodeFindings(ClusterStatus status, Findings found) {
  private static final long NEW_EPOCH_MILLIS = 120_000;
  private static final long USUAL_ADMISSION_MILLIS = 5_000;

  void judge() {
    judgePresence();
    judgeLeases();
    judgeRedis();
    judgeLikeness();
  }

  private void judgePresence() {
    for (JsonObject node : status.missingNodes()) {
      found.add(
          new Finding(
              Level.PROBLEM,
              found.nameOf(List.of(node)) + " is missing",
              "it left without a goodbye "
                  + Shown.time(node.getLong("ageMs"))
                  + " ago"
                  + placeOf(node),
              "It has died, or is frozen or cut off. It is named for 10 minutes, or until it is"
                  + " back or dismissed.",
              node.getString("node")));
    }
    if (status.nodes().stream().noneMatch(node -> node.containsKey("pubSub"))) {
      for (JsonObject node : status.silent()) {
        found.problem(
            found.nameOf(List.of(node)) + " did not answer",
            node.getString("error") + placeOf(node),
            "The figures leave it out.");
      }
    } else if (!status.silent().isEmpty()) {
      found.warning(
          found.nameOf(status.silent()) + " did not answer through Redis",
          status.silent().get(0).getString("error"),
          "The figures leave out such a node, and it loads for itself. It may be in a cluster, of an"
              + " earlier release, or forbidden to use pub/sub.");
    }
    ifAny(
        node -> pubSubRefusal(node) != null && !objects(node, "peers").isEmpty(),
        nodes ->
            found.warning(
                found.nameOf(nodes) + " cannot talk to other nodes",
                pubSubRefusal(nodes.get(0)),
                "Each node loads for itself, and invalidations are slow to confirm."));
    Map<String, List<JsonObject>> unreached = new TreeMap<>();
    for (JsonObject node : status.nodes()) {
      for (JsonObject peer : objects(node, "peers")) {
        String id = peer.getString("node");
        if (!peer.getBoolean("reached") && !status.silentNodes().contains(id)) {
          unreached.computeIfAbsent(id, absent -> new ArrayList<>()).add(node);
        }
      }
    }
    unreached.forEach(
        (peer, nodes) ->
            found.problem(
                found.nameOf(nodes, "has", "have") + " not reached node " + found.nameOf(peer),
                null,
                (nodes.get(0).containsKey("pubSub")
                        ? "Check Redis."
                        : "Check the event bus's port.")
                    + " A key may be loaded more than once meanwhile."));
  }

  private static @Nullable String pubSubRefusal(JsonObject node) {
    return node.getJsonObject("pubSub", JsonObject.of()).getString("refusal");
  }

  private void judgeLeases() {
    forEachTrouble(
        node -> !lease(node).getBoolean("held"),
        nodes ->
            found.problem(
                found.nameOf(nodes, "has", "have") + " no lease",
                troubleOf(nodes),
                "Without one, strict caches serve nothing cached. Check Redis."));
    forEachTrouble(
        node -> lease(node).getBoolean("riding"),
        nodes ->
            found.problem(
                found.nameOf(nodes, "is", "are") + " riding without Redis",
                troubleOf(nodes),
                "Peers vouch for the lease until rideThrough ends."));
    forEachTrouble(
        node -> holdsOwnLease(node) && lease(node).containsKey("trouble"),
        nodes ->
            found.warning(
                found.nameOf(nodes) + " cannot sync with Redis",
                troubleOf(nodes),
                "The lease ends unless a sync succeeds."));
    ifAny(
        node -> unlogged(node) > 0,
        nodes ->
            found.problem(
                found.nameOf(nodes, "has ", "have ")
                    + Shown.count(
                        nodes.stream().mapToLong(NodeFindings::unlogged).sum(), "invalidation")
                    + " waiting for Redis",
                null,
                "They are held in memory, so do not restart a node now."));
    found.judgeCalls(
        "invalidations",
        status.nodes(),
        "invalidations",
        "Some node may have gone on serving an old value.");
  }

  private void judgeRedis() {
    ifAny(
        node -> node.containsKey("redisRefusal"),
        nodes ->
            found.problem(
                found.nameOf(nodes) + " cannot use Redis",
                nodes.get(0).getString("redisRefusal"),
                "It is not ready until that is mended. No restart is needed."));
    ifAny(
        node -> recent(node).contains("full"),
        nodes ->
            found.problem(
                "Redis is full",
                "it has refused writes from " + found.nameOf(nodes) + " for lack of memory",
                "Raise its maxmemory, or let it evict with a maxmemory-policy of volatile-lru."));
    ifAny(
        node -> isInSync(node) && !glitches(node).isEmpty(),
        nodes ->
            found.warning(
                found.nameOf(nodes) + " had trouble with Redis in the last 10s",
                nodes.stream()
                    .flatMap(node -> glitches(node).stream())
                    .distinct()
                    .sorted()
                    .collect(joining(", ")),
                "Reads that Redis does not answer go to the origin."));
    judgeLogs();
  }

  private void judgeLogs() {
    Map<String, List<JsonObject>> byLog = nodesBy(NodeFindings::reachedBy);
    if (byLog.size() > 1) {
      found.problem(
          "the nodes follow different logs",
          byLog.entrySet().stream()
              .map(log -> found.nameOf(log.getValue(), "reaches ", "reach ") + log.getKey())
              .collect(joining(", and ")),
          "That lasts a moment in a failover. Otherwise Redis's address does not lead them all to"
              + " the same server.");
    }
    ifAny(
        node -> isInSync(node) && log(node).getLong("admittedInMs", 0L) > USUAL_ADMISSION_MILLIS,
        nodes ->
            found.warning(
                "invalidations on " + found.nameOf(nodes) + " may stay unconfirmed",
                "nodes that are unknown there may be riding for up to "
                    + Shown.time(log(nodes.get(0)).getLong("admittedInMs"))
                    + " more",
                "With no rideThrough set, that ends once half of the cluster's members have joined."));
    ifAny(
        node -> !log(node).getBoolean("serverIsKnown", true),
        nodes ->
            found.note(
                "Redis does not tell scripts which server it is",
                null,
                "So its entries end whenever no node has reached it for a second."));
    nodesBy(node -> lease(node).containsKey("trouble") ? null : lease(node).getString("noRide"))
        .forEach(
            (cause, nodes) ->
                found.note(
                    found.nameOf(nodes) + " would be cold without Redis",
                    cause,
                    "Reads would go to the origin after one lease."));
    status.nodes().stream()
        .map(node -> log(node).getLong("newEpochAgeMs"))
        .filter(age -> age != null && age < NEW_EPOCH_MILLIS)
        .min(Long::compare)
        .ifPresent(
            age ->
                found.note(
                    "Redis failed over, restarted or was emptied",
                    "a new log began " + Shown.time(age) + " ago",
                    "Expect more misses until the caches have filled again."));
  }

  private void judgeLikeness() {
    ifAny(
        node -> !node.containsKey("invalidations"),
        nodes ->
            found.warning(
                found.nameOf(nodes, "runs", "run") + " an earlier version of Corral",
                null,
                "It does not report hanging calls, the causes of failures, or missing nodes."));
    for (JsonObject difference : objects(status.json(), "differences")) {
      found.warning(
          "option " + difference.getString("option") + " differs",
          difference.getJsonObject("values").stream()
              .map(value -> Json.encode(value.getValue()) + " on " + found.nameOf(value.getKey()))
              .collect(joining(", ")),
          "");
    }
  }

  private void ifAny(Predicate<JsonObject> test, Consumer<List<JsonObject>> then) {
    List<JsonObject> nodes = status.nodes().stream().filter(test).toList();
    if (!nodes.isEmpty()) {
      then.accept(nodes);
    }
  }

  /** Once for each cause, since one node's may be untrue of another. */
  private void forEachTrouble(Predicate<JsonObject> test, Consumer<List<JsonObject>> then) {
    nodesBy(
            node ->
                test.test(node)
                    ? lease(node).getString("trouble", "").replaceAll("\\d+", "")
                    : null)
        .values()
        .forEach(then);
  }

  /** Leaves out the nodes whose cause is null. */
  private Map<String, List<JsonObject>> nodesBy(Function<JsonObject, @Nullable String> causeOf) {
    Map<String, List<JsonObject>> byCause = new TreeMap<>();
    for (JsonObject node : status.nodes()) {
      String cause = causeOf.apply(node);
      if (cause != null) {
        byCause.computeIfAbsent(cause, absent -> new ArrayList<>()).add(node);
      }
    }
    return byCause;
  }

  private static String placeOf(JsonObject node) {
    String address = node.getString("address");
    return address == null ? "" : " (process " + node.getLong("pid") + " at " + address + ")";
  }

  private static @Nullable String troubleOf(List<JsonObject> nodes) {
    return Findings.firstTrouble(nodes.stream().map(NodeFindings::lease));
  }

  private static boolean holdsOwnLease(JsonObject node) {
    return lease(node).getBoolean("held") && !lease(node).getBoolean("riding");
  }

  private static boolean isInSync(JsonObject node) {
    return holdsOwnLease(node) && !lease(node).containsKey("trouble");
  }

  /** The log on the node's Redis, or null if it has reached none. */
  private static @Nullable String reachedBy(JsonObject node) {
    String epoch =
        log(node).getString("reached", isInSync(node) ? log(node).getString("epoch") : null);
    return epoch == null || epoch.matches("0+") ? null : epoch;
  }

  private static List<String> glitches(JsonObject node) {
    return recent(node).stream()
        .filter(event -> !event.equals("full"))
        .map(event -> event.toString().replace('_', ' '))
        .toList();
  }

  private static JsonArray recent(JsonObject node) {
    return node.getJsonArray("recent", new JsonArray());
  }

  private static long unlogged(JsonObject node) {
    return log(node).getLong("unlogged");
  }

  private static JsonObject lease(JsonObject node) {
    return node.getJsonObject("lease");
  }

  private static JsonObject log(JsonObject node) {
    return node.getJsonObject("log");
  }
}
