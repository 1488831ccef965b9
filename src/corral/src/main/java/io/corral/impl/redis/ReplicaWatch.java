package io.corral.impl.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Overlap;
import io.vertx.redis.client.Response;
import org.jspecify.annotations.Nullable;

/**
 * Notices when the last replica leaves the server of a queue. That replica may have been promoted.
 * The server then goes on taking writes until the nodes have moved, and its append-only file does
 * not save them: it is overwritten when the server becomes a replica.
 */
final class ReplicaWatch {
  /** The overlap counts from when a node reaches the new primary, which is after the promotion. */
  private static final long SHORTEST_DOUBT = SECONDS.toNanos(20);

  private @Nullable String followed;
  private @Nullable Long leftAt;

  /** Takes what {@code followingOf} in {@code queue.lua} has returned. */
  void observe(@Nullable Response following, long now) {
    if (following == null) {
      return;
    }
    if (following.get(1).toBoolean()) {
      followed = historyOf(following);
      leftAt = null;
    } else if (leftAt == null && historyOf(following).equals(followed)) {
      leftAt = now;
    }
  }

  /** Whether the server that gave this answer may have been replaced by its replica. */
  boolean mayBeDeposed(@Nullable Response following, Overlap overlap, long askedAt) {
    return following != null
        && leftAt != null
        && historyOf(following).equals(followed)
        && askedAt - leftAt < Math.max(SHORTEST_DOUBT, overlap.longest());
  }

  /** A promoted replica starts a new one. */
  private static String historyOf(Response following) {
    return following.get(0).toString();
  }
}
