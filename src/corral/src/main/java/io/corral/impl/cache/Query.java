package io.corral.impl.cache;

import org.jspecify.annotations.Nullable;

/**
 * How some keys are to be read.
 *
 * @param newerThan {@link #ANY}, {@link #OWN_LOAD}, or the load time of a value that was no use
 * @param parent the load that is reading, if any
 */
public record Query(Origin origin, Purpose purpose, long newerThan, @Nullable Parent parent) {
  /** As {@code newerThan}: any value will do. */
  public static final long ANY = Long.MIN_VALUE;

  /** As {@code newerThan}: only a load of this node's, begun for this read, will do. */
  public static final long OWN_LOAD = Long.MAX_VALUE - 1;

  /** As {@code newerThan}: the same, and the load neither sees nor leaves a cached value. */
  static final long BYPASS = Long.MAX_VALUE;

  /** What the value is wanted for. */
  public enum Purpose {
    /** A caller is waiting for it. */
    ANSWER,
    /** To replace one that is stale, or soon will be. */
    REFRESH,
    /** To be there when a caller comes. */
    WARM
  }

  public static Query of(Origin origin) {
    return new Query(origin, Purpose.ANSWER, ANY, null);
  }

  /** The purpose of the outermost read. */
  Purpose root() {
    return parent == null ? purpose : parent.root();
  }

  /**
   * Only a waiting caller is better off with a stale value. A load in the background would waste
   * it.
   */
  boolean takesStale() {
    return root() == Purpose.ANSWER;
  }

  boolean isBypassed() {
    return newerThan == BYPASS;
  }

  public Query from(Parent load) {
    return new Query(origin, purpose, newerThan, load);
  }

  public Query newerThan(long loadedAt) {
    return new Query(origin, purpose, loadedAt, parent);
  }
}
