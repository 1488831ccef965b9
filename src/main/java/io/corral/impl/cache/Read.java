package io.corral.impl.cache;

import io.corral.Source;
import io.corral.impl.coherence.View;
import io.corral.impl.flight.CacheKey;
import io.vertx.core.Promise;
import org.jspecify.annotations.Nullable;

/** One call that missed the local tier, with what the node knew when it arrived (rule 4). */
final class Read {
  /** In this round a read stops relying on others, so that no writer can starve it. */
  private static final int DIRECT_ROUND = 3;

  private final CacheKey key;
  private final Origin origin;
  private final @Nullable Promise<Answer> caller;
  private final long newerThan;
  private final long number;
  private final long arrivedAt;
  private final View view;
  private final long pos;
  private final boolean leased;
  private int round = 1;

  /**
   * @param caller null for a refresh, which nobody waits for
   * @param newerThan values loaded up to this time are of no use to it
   * @param number its place in the order of arrival
   */
  Read(
      CacheKey key,
      Origin origin,
      @Nullable Promise<Answer> caller,
      long newerThan,
      long number,
      View view,
      long now) {
    this.key = key;
    this.origin = origin;
    this.caller = caller;
    this.newerThan = newerThan;
    this.number = number;
    this.arrivedAt = now;
    this.view = view;
    this.pos = view.pos();
    this.leased = view.isLeased(now);
  }

  CacheKey key() {
    return key;
  }

  Origin origin() {
    return origin;
  }

  boolean isRefresh() {
    return caller == null;
  }

  boolean mustLoadDirectly() {
    return round >= DIRECT_ROUND || newerThan == ReadPath.OWN_LOAD;
  }

  void nextRound() {
    round++;
  }

  /** Whether the copy is new enough. Its age counts as of the read's arrival. */
  boolean canUse(Copy copy) {
    return copy.isUnexpired(arrivedAt) && copy.stored().loadedAt() > newerThan;
  }

  /** Rule 4(b): the value reflects every invalidation that had succeeded when the read arrived. */
  boolean isCoveredBy(Copy copy, View current) {
    return leased && view == current && copy.stamp() >= pos;
  }

  /** Rule 4(c). */
  boolean arrivedBefore(Found.Own load) {
    return number <= load.arrivals();
  }

  void answer(Copy copy, Source source) {
    if (caller != null) {
      caller.complete(new Answer(copy, source));
    }
  }

  void fail(Throwable failure) {
    if (caller != null) {
      caller.fail(failure);
    }
  }
}
