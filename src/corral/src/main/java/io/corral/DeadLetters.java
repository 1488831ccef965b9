package io.corral;

import io.vertx.core.Future;
import java.util.Collection;
import java.util.List;

/**
 * The writes of a write-behind cache that the origin has rejected for good. A key has at most one,
 * which a later write of that key replaces. Until it is discarded, reads go on returning its value,
 * and it counts towards the backlog's bounds.
 *
 * <p>While Redis is unreachable, these calls fail with {@code UNCONFIRMED}.
 */
public interface DeadLetters {
  /** Lists the oldest: up to 100, and fewer if they are large. */
  Future<List<DeadLetter>> list();

  /** Lists those after a {@link DeadLetter#cursor}. An empty list is the end. */
  Future<List<DeadLetter>> list(String after);

  /** Queues the letters of these keys again, with new ids. Returns how many there were. */
  Future<Integer> retry(Collection<String> keys);

  /** Queues all letters again. */
  Future<Integer> retryAll();

  /**
   * Drops the letters of these keys, and invalidates the keys, so that reads return what the origin
   * holds. Returns how many there were.
   */
  Future<Integer> discard(Collection<String> keys);

  /** Drops all letters. */
  Future<Integer> discardAll();
}
