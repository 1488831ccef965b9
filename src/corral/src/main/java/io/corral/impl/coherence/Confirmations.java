package io.corral.impl.coherence;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Rules 7 and 12: sends logged records to every node that may be serving, and waits until none can
 * serve without them. It goes on after the caller has given up, since a warm reset would otherwise
 * keep values whose record died with its epoch.
 *
 * <p>It is not enough to wait for the vouches that are still running when the writer's own record
 * is applied. A writer that pauses in between can find its vouch ended, though the rider has
 * meanwhile used it for a warm reset.
 */
final class Confirmations {
  private static final int MOST_PENDING = 10_000;
  private static final long[] NOTHING = {};

  private final Loop loop;
  private final Roster roster;
  private final LogFollower follower;
  private final Ride ride;
  private final Peers<Notice, Void> peers;
  private final Set<Confirmation> pending = new LinkedHashSet<>();

  Confirmations(
      Loop loop, Roster roster, LogFollower follower, Ride ride, Peers<Notice, Void> peers) {
    this.loop = loop;
    this.roster = roster;
    this.follower = follower;
    this.ride = ride;
    this.peers = peers;
  }

  /**
   * Returns the scopes that must be appended again, which is none unless the epoch has ended.
   *
   * @param own the last of the records
   */
  Future<long[]> confirm(long[] scopes, Log.Appended reply, List<OwnRecord> own) {
    Confirmation confirmation =
        new Confirmation(Records.at(reply.time(), reply.after(), scopes), reply.inGrace());
    if (pending.size() >= MOST_PENDING) {
      confirmation.absorb(pending.iterator().next());
    }
    pending.add(confirmation);
    // Timed from the reply: Redis read its clock earlier, so this waits too long, never too little.
    reply
        .roster()
        .forEach(member -> confirmation.await(member.node(), loop.now() + member.leaseLeft()));
    Future<Void> applied = follower.catchUp(confirmation.records);
    if (own.isEmpty()) {
      confirmation.mayTell.complete();
    } else {
      applied
          .compose(here -> store(own, confirmation.records.end()))
          .otherwiseEmpty()
          .onComplete(confirmation.mayTell);
    }
    confirmation.review();
    return confirmation.mayTell.future().compose(told -> confirmation.done.future());
  }

  private static Future<Void> store(List<OwnRecord> own, Stamp end) {
    List<Future<Void>> stored = new ArrayList<>(own.size());
    long seq = end.seq() - own.size();
    for (OwnRecord record : own) {
      stored.add(record.onApplied().apply(new Stamp(end.epoch(), ++seq)));
    }
    return Future.join(stored).mapEmpty();
  }

  void onSynced(Log.Synced reply, long askedAt) {
    List.copyOf(pending).forEach(confirmation -> confirmation.onSynced(reply, askedAt));
  }

  void onDeparted(long node) {
    List.copyOf(pending).forEach(confirmation -> confirmation.onAck(node));
  }

  boolean isIdle() {
    return pending.isEmpty();
  }

  void stop() {
    for (Confirmation confirmation : List.copyOf(pending)) {
      confirmation.end(failedFuture("the node stopped before the others had confirmed it"));
    }
  }

  private final class Confirmation {
    final Records records;
    final boolean inGrace;
    final long loggedAt = loop.now();
    final Promise<long[]> done = Promise.promise();
    final Promise<Void> mayTell = Promise.promise();
    final Set<Long> asked = new HashSet<>();

    /** The nodes that have not acked, each with the time when its lease ends. */
    final Map<Long, Long> silent = new HashMap<>();

    long[] owedIfLost;
    boolean appliedHere;
    boolean hurried;
    Loop.Timer timer = Loop.Timer.NONE;

    Confirmation(Records records, boolean inGrace) {
      this.records = records;
      this.inGrace = inGrace;
      this.owedIfLost = records.scopes();
    }

    void await(long node, long leaseEnd) {
      if (node == roster.self() || roster.hasDeparted(node)) {
        return;
      }
      if (asked.add(node)) {
        silent.put(node, leaseEnd);
        mayTell.future().compose(now -> peers.ask(node, records)).onSuccess(ack -> onAck(node));
      } else {
        silent.computeIfPresent(node, (same, known) -> Math.max(known, leaseEnd));
      }
    }

    void onAck(long node) {
      if (silent.remove(node) != null && appliedHere) {
        review();
      }
    }

    void review() {
      // A node that has left neither serves nor vouches, so it need not apply anything.
      if (!appliedHere && (follower.hasApplied(records) || follower.isStopped())) {
        // From now on this node's vouches carry the records. The earlier ones must be waited for,
        // even those that have ended since the append: a rider may have used one for a warm reset.
        ride.gave()
            .forEach(
                (node, end) -> {
                  if (end > loggedAt) {
                    await(node, end);
                  }
                });
        appliedHere = true;
      }
      timer.cancel();
      if (!appliedHere || !pending.contains(this)) {
        return;
      }
      if (silent.isEmpty() && !inGrace) {
        end(succeededFuture(NOTHING));
      } else if (!silent.isEmpty() && !hurried) {
        timer = loop.schedule(lastLeaseEnd() - loop.now(), this::hurry);
      }
    }

    void onSynced(Log.Synced reply, long askedAt) {
      // A position on the roster stands in for an ack that the bus has lost.
      for (Log.Member member : reply.roster()) {
        if (member.applied().reaches(records.end())) {
          asked.add(member.node());
          silent.remove(member.node());
        }
      }
      review();
      if (askedAt <= loggedAt) {
        return;
      }
      if (reply.epoch() != records.after().epoch()) {
        end(succeededFuture(owedIfLost));
      } else if (reply.admitted() && askedAt >= lastLeaseEnd()) {
        // The silent nodes' leases ended within this epoch, so none of them can have kept its
        // values through a reset; and each must apply the records to be leased again.
        end(succeededFuture(NOTHING));
      }
    }

    /** Takes an older confirmation off the list. In one epoch, this one's success implies that. */
    void absorb(Confirmation older) {
      boolean sameEpoch = records.after().reaches(older.records.end());
      if (sameEpoch) {
        owedIfLost = new long[] {Scopes.ALL};
      }
      older.end(sameEpoch ? done.future() : succeededFuture(older.owedIfLost));
    }

    void end(Future<long[]> outcome) {
      if (pending.remove(this)) {
        timer.cancel();
        outcome.onComplete(done);
      }
    }

    /** Syncs as soon as the last lease has ended, rather than at the follower's own pace. */
    private void hurry() {
      hurried = true;
      follower.sync();
    }

    private long lastLeaseEnd() {
      return silent.values().stream().reduce(loggedAt, Math::max);
    }
  }
}
