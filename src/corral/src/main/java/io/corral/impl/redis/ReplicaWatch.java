package io.corral.impl.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Overlap;
import io.vertx.redis.client.Response;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Notices when a replica leaves the server of a queue. That replica may have been promoted. The
 * server then goes on taking writes until the nodes have moved. Neither its append-only file nor
 * its other replicas save those writes, since all of them start afresh from the new primary.
 *
 * <p>It is given what {@code followingOf} in {@code queue.lua} returns.
 */
final class ReplicaWatch {
  /** From a promotion until the first node reaches the new primary, where the overlap begins. */
  private static final long BEFORE_THE_OVERLAP = SECONDS.toNanos(20);

  /** The replicas of one history, which a promoted replica starts anew. */
  private static final class Replicas {
    final String history;
    int online;

    /** For each number of replicas, when it last ceased to have so many. */
    final NavigableMap<Integer, Long> lostAt = new TreeMap<>();

    Replicas(String history) {
      this.history = history;
    }
  }

  // During a failover, a node may go back and forth between two servers.
  private Replicas latest = new Replicas("");
  private Replicas previous = latest;

  void observe(@Nullable Response following, long now) {
    if (following == null) {
      return;
    }
    Replicas replicas = replicasOf(following);
    int online = following.get(1).toInteger();
    for (int count = replicas.online; count > online; count--) {
      replicas.lostAt.put(count, now);
    }
    replicas.online = online;
  }

  /** Whether the server that gave this answer may have been replaced by one of its replicas. */
  boolean mayBeDeposed(@Nullable Response following, Overlap overlap, long askedAt) {
    if (following == null) {
      return false;
    }
    int online = following.get(1).toInteger();
    return replicasOf(following).lostAt.tailMap(online + 1).values().stream()
        .anyMatch(at -> askedAt - at < BEFORE_THE_OVERLAP + overlap.longest());
  }

  private Replicas replicasOf(Response following) {
    String history = following.get(0).toString();
    if (!history.equals(latest.history)) {
      Replicas next = history.equals(previous.history) ? previous : new Replicas(history);
      previous = latest;
      latest = next;
    }
    return latest;
  }
}
