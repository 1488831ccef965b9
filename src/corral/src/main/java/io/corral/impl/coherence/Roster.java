package io.corral.impl.coherence;

import io.vertx.core.Future;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** The nodes that the last sync listed, and the greetings between them. */
public final class Roster {
  private static final int MOST_DEPARTED = 256;
  private static final int MOST_LOST = 64;

  /** Within about so many syncs, the other nodes have entered a new epoch too. */
  private static final int SYNCS_TO_ARRIVE = 8;

  private final long self;
  private final Peers<Notice, Void> peers;
  private final Map<Long, Future<Void>> greetings = new HashMap<>();
  private final Set<Long> departed = new LinkedHashSet<>();
  private final Set<Long> lost = new LinkedHashSet<>();
  private volatile List<Long> others = List.of();
  private List<Long> members = List.of();
  private List<Long> expected = List.of();
  private int syncsInEpoch;
  private long version;

  Roster(long self, Peers<Notice, Void> peers) {
    this.self = self;
    this.peers = peers;
  }

  /** This node's id, which is random for each start. */
  public long self() {
    return self;
  }

  /** The other nodes whose leases were live, and which have not said goodbye since. */
  public List<Long> others() {
    return others;
  }

  /**
   * The same, and early in an epoch also those of the one before, which may be about to enter it.
   */
  public List<Long> othersAndExpected() {
    return syncsInEpoch >= SYNCS_TO_ARRIVE
        ? others
        : Stream.concat(others.stream(), expected.stream())
            .distinct()
            .filter(node -> !hasDeparted(node))
            .toList();
  }

  /**
   * Nodes that have lost their leases with no goodbye, listed or not. They may be serving without
   * Redis.
   */
  public List<Long> lost() {
    return Stream.concat(otherMembers().stream(), lost.stream())
        .distinct()
        .filter(node -> !others.contains(node) && !hasDeparted(node))
        .toList();
  }

  /** A lost node has turned out to be gone. */
  public void forget(long node) {
    lost.remove(node);
  }

  /** Whether a greeting has reached the node. */
  public boolean hasReached(long node) {
    Future<Void> greeting = greetings.get(node);
    return greeting != null && greeting.succeeded();
  }

  /** Ends when every greeting under way has been answered, or has failed. */
  Future<?> greeted() {
    return Future.join(List.copyOf(greetings.values()));
  }

  /** Whether the node has said goodbye. */
  public boolean hasDeparted(long node) {
    return departed.contains(node);
  }

  /** Every node that may confirm an invalidation, or has: lapsed and departed ones too. */
  List<Long> members() {
    return members;
  }

  List<Long> otherMembers() {
    return members.stream().filter(node -> node != self).toList();
  }

  long version() {
    return version;
  }

  /** Takes a peer's members, if they are newer. */
  void adopt(List<Long> theirMembers, long theirVersion) {
    if (theirVersion > version) {
      members = theirMembers;
      version = theirVersion;
    }
  }

  /** Each epoch numbers its rosters afresh. */
  void forgetMembers() {
    expected = others;
    syncsInEpoch = 0;
    members = List.of();
    version = 0;
  }

  void replace(List<Log.Member> listed, long listedVersion) {
    otherMembers().stream().filter(node -> !hasDeparted(node)).forEach(lost::add);
    members = listed.stream().map(Log.Member::node).toList();
    members.forEach(lost::remove);
    while (lost.size() > MOST_LOST) {
      lost.remove(lost.iterator().next());
    }
    version = listedVersion;
    syncsInEpoch = Math.min(SYNCS_TO_ARRIVE, syncsInEpoch + 1);
    others =
        listed.stream()
            .filter(member -> member.leaseLeft() > 0)
            .map(Log.Member::node)
            .filter(node -> node != self && !departed.contains(node))
            .toList();
    greetings.keySet().retainAll(others);
    for (long node : others) {
      Future<Void> greeting = greetings.get(node);
      if (greeting == null || greeting.failed()) {
        // It also opens the connection, which would otherwise delay the first election.
        greetings.put(node, peers.ask(node, new Notice.Hello()));
      }
    }
  }

  /** Forgets a node that said goodbye, even if a reply that is still on its way lists it. */
  void remove(long node) {
    departed.add(node);
    if (departed.size() > MOST_DEPARTED) {
      departed.remove(departed.iterator().next());
    }
    others = others.stream().filter(other -> other != node).toList();
  }

  void tell(long node, Notice notice) {
    peers.tell(node, notice);
  }

  void tellOthers(Notice notice) {
    otherMembers().stream()
        .filter(node -> !hasDeparted(node))
        .forEach(node -> peers.tell(node, notice));
  }
}
