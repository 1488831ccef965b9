package io.corral.impl.read;

import io.corral.impl.election.Ballot;
import io.corral.impl.value.Stored;
import org.jspecify.annotations.Nullable;

/**
 * What one node knows of one key.
 *
 * @param redisTrouble why Redis's entry could not be read
 * @param queued whether the write-behind queue has a write or a dead letter of it
 * @param queueUnreadable whether that could not be told
 * @param last the latest record that covers the key, or either copy
 */
public record Inspection(
    @Nullable Held local,
    @Nullable Held redis,
    @Nullable String redisTrouble,
    boolean queued,
    boolean queueUnreadable,
    NextRead outlook,
    @Nullable Fetching fetching,
    @Nullable Cause last) {

  /** What a read that began now on this node would do. */
  public enum NextRead {
    FRESH,
    STALE_WHILE_REVALIDATING,
    /** It gets the stale copy without trying a load, since the last has failed. */
    STALE_WHILE_FAILING,
    STALE_IF_LOAD_FAILS,
    LOAD
  }

  /** What a read would make of a copy. */
  public enum Condition {
    FRESH,
    /** Past its time, and within a stale window. */
    STALE,
    EXPIRED,
    INVALID,
    /** Valid as far as the node knows, but it may not serve it. */
    UNUSABLE
  }

  /**
   * A copy, as this node judges it. Times are in nanoseconds.
   *
   * @param why it is not fresh, if it is not
   */
  public record Held(
      Stored stored, long age, long remaining, Condition state, @Nullable String why) {}

  /**
   * A flight.
   *
   * @param reads how many are waiting for it
   * @param loadingFor since when this node's loader has been running, if it is
   * @param leader the node that it follows, or {@link Ballot#NOBODY}
   */
  public record Fetching(int reads, long age, @Nullable Long loadingFor, long leader) {}

  /**
   * An invalidation.
   *
   * @param of what it named, in words
   */
  public record Cause(String of, boolean soft, long age) {}
}
