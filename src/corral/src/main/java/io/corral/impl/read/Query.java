package io.corral.impl.read;

import io.corral.impl.load.Origin;
import io.corral.impl.load.Parent;
import org.jspecify.annotations.Nullable;

/**
 * How some keys are to be read.
 *
 * @param newerThan {@link #ANY}, {@link #OWN_LOAD}, or the load time of a value that was no use
 * @param parent the load that is reading, if any
 * @param heldByCaller the bytes that stay in memory with each read that waits, as an HTTP request
 *     does
 */
public record Query(Origin origin, long newerThan, @Nullable Parent parent, int heldByCaller) {
  /** As {@code newerThan}: any value will do. */
  static final long ANY = Long.MIN_VALUE;

  /** As {@code newerThan}: only a load of this node's, begun for this read, will do. */
  static final long OWN_LOAD = Long.MAX_VALUE - 1;

  /** As {@code newerThan}: the same, and the load neither sees nor leaves a cached value. */
  static final long BYPASS = Long.MAX_VALUE;

  public static Query of(Origin origin) {
    return new Query(origin, ANY, null, 0);
  }

  public Query from(Parent load) {
    return new Query(origin, newerThan, load, heldByCaller);
  }

  public Query holding(int bytes) {
    return new Query(origin, newerThan, parent, bytes);
  }

  /** What a read of the key holds if it starts a flight. */
  long costOf(String key) {
    return Admitted.costOf(key) + heldByCaller;
  }

  Query newerThan(long loadedAt) {
    return new Query(origin, loadedAt, parent, heldByCaller);
  }

  boolean isNested() {
    return parent != null;
  }

  boolean isBypassed() {
    return newerThan == BYPASS;
  }
}
