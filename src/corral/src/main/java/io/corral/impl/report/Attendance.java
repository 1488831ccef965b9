package io.corral.impl.report;

import static io.corral.impl.bus.Inquiries.nameOf;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that this one has seen, so that one which leaves without a goodbye can be named as
 * missing. The roster forgets it within seconds. Use it on the loop.
 *
 * <p>A node has a new id for each start. So it counts as back once a node has joined on its host
 * after it left. Each newcomer stands in for one node only, which may be one that said goodbye: the
 * restart of one node must not hide the death of another.
 */
public final class Attendance {
  static final long KEPT = MINUTES.toNanos(10);
  static final int MOST_LEFT = 64;

  /** More than a node can outlive its last sync, and less than it takes to start again. */
  private static final long MARGIN = SECONDS.toNanos(1);

  private static final class Peer {
    final long id;
    final long firstSeen;
    long lastSeen;
    @Nullable String address;
    @Nullable Long pid;
    @Nullable Integer command;
    boolean introduced;
    boolean present = true;
    boolean saidGoodbye;
    boolean dismissed;
    boolean replaced;
    boolean standsIn;

    Peer(long id, long now) {
      this.id = id;
      this.firstSeen = now;
    }

    boolean isMissing() {
      return !present && !saidGoodbye && !dismissed && !replaced;
    }

    @Nullable String host() {
      return address == null ? null : address.substring(0, address.lastIndexOf(':') + 1);
    }
  }

  /** In the order of their ids, so that all nodes match newcomers alike. */
  private final Map<String, Peer> peers = new TreeMap<>();

  private final long lease;

  public Attendance(long lease) {
    this.lease = lease;
  }

  /** Takes the other nodes that have a lease now. */
  public void look(Collection<Long> leased, LongPredicate saidGoodbye, long now) {
    peers.values().forEach(peer -> peer.present = false);
    for (long id : leased) {
      Peer peer = peers.computeIfAbsent(nameOf(id), name -> new Peer(id, now));
      peer.present = true;
      onSeen(peer, now);
    }
    peers.values().removeIf(peer -> now - peer.lastSeen > KEPT);
    List<Peer> left =
        peers.values().stream()
            .filter(peer -> !peer.present)
            .sorted(Comparator.comparingLong(peer -> -peer.lastSeen))
            .toList();
    left.stream().skip(MOST_LEFT).forEach(peer -> peers.remove(nameOf(peer.id)));
    left.forEach(peer -> peer.saidGoodbye |= saidGoodbye.test(peer.id));
    if (!left.isEmpty()) {
      peers.values().forEach(this::standIn);
    }
  }

  /** Whether the node has yet to say where it runs. */
  public boolean isStranger(long node) {
    Peer peer = peers.get(nameOf(node));
    return peer != null && !peer.introduced;
  }

  /** Takes a node's {@link #introduction}, or as much of one as an earlier version gives. */
  public void onIntroduced(JsonObject answer, long now) {
    onAnswer(answer, now);
    Peer peer = peers.get(answer.getString("node"));
    if (peer != null && answer.containsKey("address")) {
      peer.command = answer.getInteger("command");
      peer.introduced = true;
    }
  }

  /**
   * What tells this process from the others on its host, and outlasts a restart: a few bits of its
   * command line, too few to give away what is in it.
   */
  public static JsonObject introduction() {
    int hash = Objects.hash(System.getProperty("user.dir"), System.getProperty("sun.java.command"));
    return JsonObject.of("command", hash & 0xffff);
  }

  /** Takes a node's answer to any question. It is alive, on the roster or not. */
  public void onAnswer(JsonObject answer, long now) {
    Peer peer = peers.get(answer.getString("node"));
    if (peer != null && answer.containsKey("address")) {
      peer.address = answer.getString("address");
      peer.pid = answer.getLong("pid");
      onSeen(peer, now);
    }
  }

  /** Gives a node that did not answer its address and process, as far as they are known. */
  public void identify(JsonObject silent) {
    Peer peer = peers.get(silent.getString("node"));
    if (peer != null && peer.address != null) {
      silent.put("address", peer.address).put("pid", peer.pid);
    }
  }

  /** Stops naming the missing nodes whose ids start so. Returns whether there were any. */
  public boolean dismiss(String start) {
    List<Peer> named =
        peers.values().stream()
            .filter(peer -> peer.isMissing() && nameOf(peer.id).startsWith(start))
            .toList();
    named.forEach(peer -> peer.dismissed = true);
    return !named.isEmpty();
  }

  /** The nodes that have left lately, and whether each is {@code missing}. */
  public JsonArray left(long now) {
    JsonArray left = new JsonArray();
    for (Peer peer : peers.values()) {
      if (!peer.present) {
        left.add(
            new JsonObject()
                .put("node", nameOf(peer.id))
                .put("address", peer.address)
                .put("pid", peer.pid)
                .put("ageMs", NANOSECONDS.toMillis(now - peer.lastSeen))
                .put("missing", peer.isMissing()));
      }
    }
    return left;
  }

  /**
   * Takes the nodes' statuses, and returns those that some node misses and none can account for. So
   * a node that started later names them too, and one that missed a goodbye raises no alarm.
   */
  public static JsonArray missing(List<JsonObject> nodes) {
    Set<String> accounted = new HashSet<>();
    Map<String, JsonObject> missing = new TreeMap<>();
    for (JsonObject node : nodes) {
      accounted.add(node.getString("node"));
      for (Object each : node.getJsonArray("left", new JsonArray())) {
        JsonObject left = ((JsonObject) each).copy();
        String id = left.getString("node");
        if (Boolean.TRUE.equals(left.remove("missing"))) {
          missing.merge(id, left, (one, next) -> one.getValue("address") == null ? next : one);
        } else {
          accounted.add(id);
        }
      }
    }
    missing.keySet().removeAll(accounted);
    return new JsonArray(List.copyOf(missing.values()));
  }

  private static void onSeen(Peer peer, long now) {
    peer.lastSeen = now;
    peer.dismissed = false;
    peer.replaced = false;
  }

  private void standIn(Peer newcomer) {
    if (newcomer.standsIn || !newcomer.introduced) {
      return;
    }
    List<Peer> before =
        peers.values().stream()
            .filter(old -> !old.present && !old.replaced)
            .filter(old -> old.firstSeen < newcomer.firstSeen && endOf(old) <= newcomer.firstSeen)
            .filter(old -> old.address == null || Objects.equals(old.host(), newcomer.host()))
            .toList();
    if (before.isEmpty()) {
      return;
    }
    before = prefer(before, old -> Objects.equals(old.address, newcomer.address));
    before = prefer(before, old -> Objects.equals(old.command, newcomer.command));
    Peer last = Collections.max(before, Comparator.comparingLong(old -> old.lastSeen));
    // Of nodes that died together, each witness may have seen another last.
    Peer predecessor = last.saidGoodbye ? last : prefer(before, Peer::isMissing).get(0);
    predecessor.replaced = true;
    newcomer.standsIn = true;
  }

  private static List<Peer> prefer(List<Peer> peers, Predicate<Peer> better) {
    return peers.stream().anyMatch(better) ? peers.stream().filter(better).toList() : peers;
  }

  /** A dead node stays listed until its lease ends, and may be back before that. */
  private long endOf(Peer old) {
    return old.saidGoodbye ? old.lastSeen : old.lastSeen - Math.max(0, lease - MARGIN);
  }
}
