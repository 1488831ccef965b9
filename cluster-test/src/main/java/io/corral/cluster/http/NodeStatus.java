package io.corral.cluster.http;

import io.corral.testing.Wait;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a node says of itself, through any of its doors. */
public record NodeStatus(JsonObject json) {

  public static void awaitStableRoster(Supplier<List<NodeStatus>> nodes) {
    Wait.until("the nodes have found each other", () -> isRosterStable(nodes.get()));
  }

  /** Whether each node holds a lease, and has reached all the others and knows of no more. */
  public static boolean isRosterStable(List<NodeStatus> nodes) {
    Set<String> ids = nodes.stream().map(NodeStatus::id).collect(Collectors.toSet());
    return nodes.stream().allMatch(node -> node.isLeased() && node.hasReachedExactly(ids));
  }

  /** Whether it holds a lease, and has reached the others of so many nodes. */
  public boolean isSettledAmong(int nodes) {
    JsonArray peers = json.getJsonArray("peers");
    return isLeased()
        && peers.size() == nodes - 1
        && IntStream.range(0, peers.size())
            .allMatch(at -> peers.getJsonObject(at).getBoolean("reached"));
  }

  /** How many nodes gave their part of this status, itself included. */
  public long answers() {
    return json.getJsonArray("nodes").stream()
        .filter(node -> !((JsonObject) node).containsKey("error"))
        .count();
  }

  public String id() {
    return json.getString("node");
  }

  public boolean isLeased() {
    return json.getJsonObject("lease").getBoolean("held");
  }

  public boolean isRiding() {
    return json.getJsonObject("lease").getBoolean("riding");
  }

  public String option(String name) {
    return String.valueOf(json.getJsonObject("options").getValue(name));
  }

  /** For how long it could ride if Redis went away now. */
  public Duration ride() {
    return Duration.ofMillis(json.getJsonObject("lease").getLong("rideMs"));
  }

  /** Whether its last sync failed, and its lease from Redis is over or is being ridden. */
  public boolean hasLostRedis() {
    return json.getJsonObject("lease").containsKey("trouble") && (!isLeased() || isRiding());
  }

  public String epoch() {
    return json.getJsonObject("log").getString("epoch");
  }

  public long position() {
    return json.getJsonObject("log").getLong("position");
  }

  /** The id of the node that it last heard from as the reader of its one change stream. */
  public @Nullable String slotReader() {
    return stream().getString("reader");
  }

  public boolean readsTheSlot() {
    return id().equals(slotReader());
  }

  public Duration streamLag() {
    return Duration.ofMillis(stream().getLong("lagMs"));
  }

  public boolean isStreamLate() {
    return streamLag().toMillis() > stream().getLong("maxLagMs");
  }

  public int flights(String cache) {
    return json.getJsonObject("caches").getJsonObject(cache).getInteger("flights");
  }

  private JsonObject stream() {
    JsonObject streams = json.getJsonObject("changes", new JsonObject());
    return streams.fieldNames().stream()
        .map(streams::getJsonObject)
        .findFirst()
        .orElseGet(JsonObject::new);
  }

  private boolean hasReachedExactly(Set<String> ids) {
    JsonArray peers = json.getJsonArray("peers");
    return peers.size() == ids.size() - 1
        && IntStream.range(0, peers.size())
            .mapToObj(peers::getJsonObject)
            .allMatch(peer -> peer.getBoolean("reached") && ids.contains(peer.getString("node")));
  }
}
