package io.corral.impl.coherence;

/**
 * A position in the log. As a value's stamp, it says that the value reflects every invalidation up
 * to that record.
 *
 * @param epoch the random identity of one life of the log
 */
public record Stamp(long epoch, long seq) {
  /** The position of a node that has not yet heard from Redis. No log has this epoch. */
  public static final Stamp NONE = new Stamp(0, 0);

  /** Whether this is the same position as {@code other}, or a later one. */
  public boolean reaches(Stamp other) {
    return epoch == other.epoch && seq >= other.seq;
  }
}
