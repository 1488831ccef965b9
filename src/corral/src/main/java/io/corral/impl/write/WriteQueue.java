package io.corral.impl.write;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.load.QueueLookup;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One cache's write-behind queue. Each call is atomic, and may take effect even if it fails.
 *
 * <p>A key has at most two writes in it. The first is the only one that is handed out, and stays
 * until it is settled, so whatever reaches the origin late is a repeat. The second is the latest,
 * and each later write replaces it. Or else the key has one dead letter.
 */
public interface WriteQueue extends QueueLookup {
  /** A call or a reply takes no further write once it has so many bytes. */
  int BYTES_A_CALL = 1 << 20;

  /** The most writes that a call adds, marks, retries or discards. */
  int WRITES_A_CALL = 500;

  int LETTERS_A_PAGE = 100;

  /** After this time, a write is handed out though its node has not marked it. */
  long UNANNOUNCED_WAIT = SECONDS.toNanos(1);

  /** After this time without a drainer of its own version, a write goes to any. */
  long ORPHAN_WAIT = SECONDS.toNanos(60);

  /**
   * Adds writes, in order and as far as the bounds allow. Even with none, it fails with a {@code
   * Log.Refusal} if the queue would not be safe.
   */
  Future<Added> add(List<Change> changes, int maxBacklog, long maxBacklogSize);

  /** Notes that the invalidation of these writes' keys has been confirmed. */
  Future<Void> markAnnounced(List<Change> changes);

  /** Takes or renews the lease on draining, if the queue has writes, and hands out some. */
  Future<Taken> take(Claim claim);

  /** Removes the writes. Each that is rejected becomes a dead letter, unless it is superseded. */
  Future<Void> settle(List<Change> written, Map<Change, String> rejected);

  /** One page of dead letters. */
  Future<List<Letter>> letters(Place after);

  /** Queues these keys' dead letters again, as writes of a version. Returns how many it found. */
  Future<Integer> retry(List<String> keys, int version);

  /** Removes these keys' dead letters. Returns how many it found. */
  Future<Integer> discard(List<String> keys);

  /** Whether cached values can take the room that it needs. */
  default Future<Boolean> canBeCrowdedOut() {
    return Future.succeededFuture(false);
  }

  /**
   * The reply to {@link #add}.
   *
   * @param places one for each write, which is null if it did not fit
   * @param replicated whether Redis's replicas, if it has any, have the writes
   */
  record Added(List<@Nullable Place> places, boolean replicated) {}

  /**
   * What a drainer asks for. Each version of the cache has a lease of its own.
   *
   * @param lease 0 to give up a lease, and take none
   */
  record Claim(long node, int version, long lease, Place after, int count) {}

  /**
   * The reply to {@link #take}.
   *
   * @param held whether the node has the lease
   * @param unannounced those of the writes that are not marked
   * @param scanned how many writes were looked at, handed out or not
   * @param next where to go on, or null at the end of the queue
   */
  record Taken(
      boolean held,
      List<Change> writes,
      List<Change> unannounced,
      int scanned,
      @Nullable Place next,
      State state) {}

  /**
   * What the queue holds.
   *
   * @param bytes of writes and dead letters
   * @param age of the oldest write, in nanoseconds
   */
  record State(long writes, long letters, long bytes, long age) {
    public static final State EMPTY = new State(0, 0, 0, 0);
  }

  /** A rejected write, at its place in the list of dead letters. */
  record Letter(Place place, Change change, String reason) {}
}
