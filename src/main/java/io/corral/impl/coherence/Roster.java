package io.corral.impl.coherence;

import io.vertx.core.Future;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The nodes whose leases were live at the last sync, and the greetings between them. */
public final class Roster {
  private static final int MOST_DEPARTED = 256;

  private final long self;
  private final Peers<Notice, Void> peers;
  private final Map<Long, Future<Void>> greetings = new HashMap<>();
  private final Set<Long> departed = new LinkedHashSet<>();
  private List<Long> others = List.of();

  Roster(long self, Peers<Notice, Void> peers) {
    this.self = self;
    this.peers = peers;
  }

  /** This node's id, which is random for each start. */
  public long self() {
    return self;
  }

  /** The other nodes. */
  public List<Long> others() {
    return others;
  }

  /** Whether a greeting has reached the node over the event bus. */
  public boolean hasReached(long node) {
    Future<Void> greeting = greetings.get(node);
    return greeting != null && greeting.succeeded();
  }

  /** Ends when every greeting under way has been answered, or has failed. */
  Future<?> greeted() {
    return Future.join(List.copyOf(greetings.values()));
  }

  boolean hasDeparted(long node) {
    return departed.contains(node);
  }

  void replace(List<Log.Member> members) {
    others =
        members.stream()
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

  void tellOthers(Notice notice) {
    others.forEach(node -> peers.tell(node, notice));
  }
}
