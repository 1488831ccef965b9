package io.corral.impl.coherence;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Rule 11: while Redis is away, nodes that all hear each other lease from each other. Only a node
 * can confirm an invalidation, so one with a vouch from every other has missed none.
 */
final class Ride implements Peers.Receiver<Ask, Vouch> {
  private static final long BEGINS_AFTER = MILLISECONDS.toNanos(500);
  private static final long INTERVAL = MILLISECONDS.toNanos(250);
  private static final int MOST_VOUCHED_FOR = 1024;

  private final Setups setups;
  private final Loop loop;
  private final Roster roster;
  private final LogFollower follower;
  private final Peers<Ask, Vouch> peers;

  /** For each asker, when this node's last vouch ends; in that order. It outlasts any epoch. */
  private final Map<Long, Long> gave = new LinkedHashMap<>();

  /** For each peer, when the latest ask that it vouched for was sent. A new map voids old asks. */
  private Map<Long, Long> received = new HashMap<>();

  private List<Long> witnesses = List.of();
  private long rideUntil;
  private Loop.Timer timer = Loop.Timer.NONE;

  Ride(Setups setups, Loop loop, Roster roster, LogFollower follower, Peers<Ask, Vouch> peers) {
    this.setups = setups;
    this.loop = loop;
    this.roster = roster;
    this.follower = follower;
    this.peers = peers;
  }

  /** The nodes that this one has vouched for, each with the time when the vouch ends. */
  Map<Long, Long> gave() {
    return gave;
  }

  /** Whether a peer has vouched for this node since its last sync. */
  boolean isRiding() {
    return !received.isEmpty();
  }

  /** How much longer the node could ride. */
  long left() {
    return Math.max(0, rideUntil - loop.now());
  }

  void onSynced(long askedAt, long ride) {
    cancel();
    witnesses = setups.vouchers();
    rideUntil = askedAt + ride - Settings.MARGIN;
    if (ride > 0) {
      timer = loop.schedule(askedAt + BEGINS_AFTER - loop.now(), this::askAll);
    }
  }

  void cancel() {
    timer.cancel();
    received = new HashMap<>();
  }

  @Override
  public Future<Vouch> receive(long asker, Ask ask) {
    View view = follower.view();
    if (follower.isStopped() || ask.position().epoch() != view.stamp().epoch()) {
      return failedFuture("cannot vouch for that epoch");
    }
    gave.remove(asker);
    gave.put(asker, loop.now() + setups.longestLease());
    if (gave.size() > MOST_VOUCHED_FOR) {
      gave.remove(gave.keySet().iterator().next());
    }
    Records missing = view.recordsAfter(ask.position().seq());
    return succeededFuture(new Vouch(view.stamp(), missing, roster.members(), roster.version()));
  }

  private void askAll() {
    long askedAt = loop.now();
    if (askedAt >= rideUntil) {
      return;
    }
    timer = loop.schedule(INTERVAL, this::askAll);
    Map<Long, Long> vouches = received;
    Ask ask = new Ask(follower.view().stamp());
    for (long peer : vouchers()) {
      peers
          .ask(peer, ask)
          .onSuccess(
              vouch -> {
                if (vouches == received) {
                  count(peer, vouch, askedAt);
                }
              });
    }
  }

  private List<Long> vouchers() {
    return Stream.concat(roster.members().stream(), witnesses.stream())
        .filter(node -> node != roster.self())
        .distinct()
        .toList();
  }

  private void count(long peer, Vouch vouch, long askedAt) {
    View view = follower.view();
    view.apply(vouch.missing());
    if (!view.stamp().reaches(vouch.position())) {
      return;
    }
    received.merge(peer, askedAt, Math::max);
    roster.adopt(vouch.members(), vouch.version());
    List<Long> needed = vouchers();
    if (received.keySet().containsAll(needed)) {
      long oldestAsk = needed.stream().map(received::get).reduce(askedAt, Math::min);
      view.extendLease(Math.min(oldestAsk + setups.lease() - Settings.MARGIN, rideUntil));
    }
  }
}
