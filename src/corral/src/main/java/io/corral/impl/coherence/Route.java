package io.corral.impl.coherence;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Rules 23 and 24: whether the server that answers is still the one at Redis's address. A deposed
 * primary goes on answering its old connections, and nothing on it says that it is deposed.
 */
public final class Route {
  /** How long after it was dialled a connection is believed. No new epoch opens sooner. */
  public static final long TRUST = SECONDS.toNanos(2);

  private static final long INTERVAL = SECONDS.toNanos(1);
  private static final long NEVER = Long.MIN_VALUE / 2;
  private static final long NO_EPOCH = Stamp.NONE.epoch();
  private static final int MOST_LEFT = 8;
  private static final int MOST_ENDED = 64;

  private final Loop loop;
  private final Log log;
  private final Peers<Notice, Void> peers;

  /** The epochs that this node has seen give way to another. */
  private final Deque<Long> left = new ArrayDeque<>();

  /** Those, and the ones that its peers have, each with the time of the last word of it. */
  private final Map<Long, Long> ended = new LinkedHashMap<>();

  private Future<Void> dialling = succeededFuture();
  private long dialledAt = NEVER;
  private long reconnectedAt = NEVER;
  private long toldAt = NEVER;
  private long reached = NO_EPOCH;
  private long reachedUntil = NEVER;
  private long refused = NO_EPOCH;
  private long refusedSince;

  Route(Loop loop, Log log, Peers<Notice, Void> peers) {
    this.loop = loop;
    this.log = log;
    this.peers = peers;
  }

  /** The epoch on the server that last answered a sync, whether or not the node has entered it. */
  long lastHeardOf() {
    return refused == NO_EPOCH ? reached : refused;
  }

  /** Dials anew when that is due. Succeeds once a sync may be sent, with the end of its trust. */
  Future<Long> beforeSync() {
    long now = loop.now();
    if (dialling.isComplete() && now >= dialledAt + INTERVAL) {
      dialling =
          loop.within(TRUST, log.redial()).andThen(ended -> onDialled(ended.succeeded(), now));
    }
    return now < trustEnd(dialledAt)
        ? succeededFuture(trustEnd(dialledAt))
        : dialling.map(dialled -> trustEnd(dialledAt));
  }

  Log.Arrival arrival(List<Long> known) {
    long lastWord = Math.max(refusedSince, ended.getOrDefault(refused, NEVER));
    return new Log.Arrival(reached, refused, loop.now() - lastWord, known);
  }

  /** A sync has found this epoch, open or closed. Returns false if the node must not follow it. */
  boolean reach(long epoch, long saidEnded, long trustEnd) {
    if (saidEnded != NO_EPOCH && !hasEnded(saidEnded) && !hasEnded(epoch)) {
      noteEnded(saidEnded);
    }
    if (ended.containsKey(epoch)) {
      if (refused != epoch) {
        refused = epoch;
        refusedSince = loop.now();
        reconnect();
      }
      return false;
    }
    if (epoch != reached) {
      leave(reached);
      reached = epoch;
      // The other connections may be older than the one that has found it.
      reconnect();
    }
    refused = NO_EPOCH;
    reachedUntil = trustEnd;
    if (!left.isEmpty() && loop.now() >= toldAt + INTERVAL) {
      toldAt = loop.now();
      peers.tellAll(new Notice.Ended(left.stream().mapToLong(Long::longValue).toArray()));
    }
    return true;
  }

  /** Takes a peer's word. Returns whether it is news about this node's own epoch. */
  boolean onEnded(long[] epochs) {
    boolean known = ended.containsKey(reached);
    for (long epoch : epochs) {
      noteEnded(epoch);
    }
    boolean news = !known && ended.containsKey(reached);
    if (news) {
      dialledAt = NEVER;
    }
    return news;
  }

  /**
   * Reconnects unless a sync has lately succeeded. Returns the end of the trust in its connection.
   */
  long beforeAppend() {
    if (loop.now() >= Math.max(reachedUntil, trustEnd(reconnectedAt))) {
      reconnect();
    }
    return trustEnd(reconnectedAt);
  }

  /**
   * Whether no other primary can have opened an epoch before an append's reply came from this one.
   */
  boolean trusts(long epoch, long trustEnd) {
    long until = epoch == reached ? Math.max(trustEnd, reachedUntil) : trustEnd;
    return loop.now() < until && !hasEnded(epoch);
  }

  boolean hasEnded(long epoch) {
    return ended.containsKey(epoch);
  }

  void reconnect() {
    reconnectedAt = loop.now();
    log.reconnect(epoch -> reached == NO_EPOCH || (epoch == reached && !hasEnded(epoch)));
  }

  private void onDialled(boolean succeeded, long begunAt) {
    if (succeeded) {
      dialledAt = begunAt;
    }
  }

  private void leave(long epoch) {
    if (epoch == NO_EPOCH) {
      return;
    }
    noteEnded(epoch);
    left.addFirst(epoch);
    if (left.size() > MOST_LEFT) {
      left.removeLast();
    }
    toldAt = NEVER;
  }

  private void noteEnded(long epoch) {
    ended.remove(epoch);
    ended.put(epoch, loop.now());
    if (ended.size() > MOST_ENDED) {
      ended.remove(ended.keySet().iterator().next());
    }
  }

  private static long trustEnd(long dialledAt) {
    return dialledAt + TRUST - Settings.MARGIN;
  }
}
