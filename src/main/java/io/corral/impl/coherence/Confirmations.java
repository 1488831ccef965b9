package io.corral.impl.coherence;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Rule 7: sends logged records to every node that may be serving, and waits until each has applied
 * them or outlived its lease. A confirmation lasts at most one lease.
 */
final class Confirmations {
  private final Loop loop;
  private final Roster roster;
  private final LogFollower follower;
  private final Peers<Notice, Void> peers;
  private final Set<Confirmation> pending = new LinkedHashSet<>();

  Confirmations(Loop loop, Roster roster, LogFollower follower, Peers<Notice, Void> peers) {
    this.loop = loop;
    this.roster = roster;
    this.follower = follower;
    this.peers = peers;
  }

  Future<Void> confirm(long[] scopes, Log.Appended reply) {
    Records records = new Records(reply.after(), scopes);
    // Timed from the reply: Redis read its clock earlier, so this waits too long, never too little.
    long now = loop.now();
    Confirmation confirmation = new Confirmation(records.end(), now + reply.grace());
    for (Log.Member member : reply.roster()) {
      if (!roster.hasDeparted(member.node())) {
        confirmation.leaseEnds.put(member.node(), now + member.leaseLeft());
      }
    }
    pending.add(confirmation);
    for (long node : List.copyOf(confirmation.leaseEnds.keySet())) {
      Future<Void> ack =
          node == roster.self() ? follower.catchUp(records) : peers.ask(node, records);
      ack.onSuccess(acked -> confirmation.excuse(node));
    }
    confirmation.review();
    return confirmation.done.future();
  }

  /** Takes positions on the roster as acks, which stand in for those that the bus has lost. */
  void onSynced(Log.Synced reply) {
    for (Confirmation confirmation : List.copyOf(pending)) {
      for (Log.Member member : reply.roster()) {
        if (member.applied().reaches(confirmation.end)) {
          confirmation.excuse(member.node());
        }
      }
    }
  }

  void onDeparted(long node) {
    List.copyOf(pending).forEach(confirmation -> confirmation.excuse(node));
  }

  boolean isIdle() {
    return pending.isEmpty();
  }

  void stop() {
    for (Confirmation confirmation : List.copyOf(pending)) {
      confirmation.close();
      confirmation.done.fail("the node stopped before the others had confirmed it");
    }
  }

  private final class Confirmation {
    final Stamp end;
    final long graceEnd;
    final Map<Long, Long> leaseEnds = new LinkedHashMap<>();
    final Promise<Void> done = Promise.promise();
    Loop.Timer timer = Loop.Timer.NONE;

    Confirmation(Stamp end, long graceEnd) {
      this.end = end;
      this.graceEnd = graceEnd;
    }

    void excuse(long node) {
      if (leaseEnds.remove(node) != null) {
        review();
      }
    }

    void review() {
      if (!pending.contains(this)) {
        return;
      }
      long safeAt = leaseEnds.values().stream().reduce(graceEnd, Math::max);
      long wait = safeAt - loop.now();
      if (wait > 0) {
        timer.cancel();
        timer = loop.schedule(wait, this::review);
      } else {
        close();
        done.complete();
      }
    }

    void close() {
      timer.cancel();
      pending.remove(this);
    }
  }
}
