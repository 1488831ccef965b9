package io.corral.impl.cache;

import io.corral.impl.coherence.View;
import io.corral.impl.flight.CacheKey;
import io.vertx.core.Promise;
import org.jspecify.annotations.Nullable;

/** One call that missed the local tier, with what the node knew when it arrived (rule 4). */
final class Read {
  private final CacheKey key;
  private final Query query;
  private final @Nullable Batch batch;
  private final Promise<Answer> caller;
  private final long number;
  private final long arrivedAt;
  private final View view;
  private final long pos;
  private final boolean leased;
  private int round = 1;
  private boolean seenFailure;

  /** With {@code number} as its place in the order of arrival. */
  Read(
      CacheKey key,
      Query query,
      @Nullable Batch batch,
      Promise<Answer> caller,
      long number,
      View view,
      long now) {
    this.key = key;
    this.query = query;
    this.batch = batch;
    this.caller = caller;
    this.number = number;
    this.arrivedAt = now;
    this.view = view;
    this.pos = view.pos();
    this.leased = view.isLeased(now);
  }

  CacheKey key() {
    return key;
  }

  Query query() {
    return query;
  }

  Origin origin() {
    return query.origin();
  }

  /** The reads that it may share a loader call with. */
  @Nullable Batch batch() {
    return batch;
  }

  Promise<Answer> caller() {
    return caller;
  }

  boolean isFor(Query.Purpose purpose) {
    return query.purpose() == purpose;
  }

  long number() {
    return number;
  }

  long arrivedAt() {
    return arrivedAt;
  }

  int round() {
    return round;
  }

  void onLoadFailed() {
    seenFailure = true;
  }

  boolean hasSeenFailure() {
    return seenFailure;
  }

  void nextRound() {
    round++;
  }

  /** Whether the copy is newer than any that this read has found useless. */
  boolean wants(Copy copy) {
    return copy.loadedAt() > query.newerThan();
  }

  /** Whether it wants the copy, and that was unexpired when the read arrived. */
  boolean canUse(Copy copy) {
    // The window of a stale part may have closed while its page was being loaded, so such a page
    // is for the reads that arrived before its load began.
    boolean staleParts = copy.trust() == Stored.Trust.STALE;
    long lead = staleParts ? copy.loadTime() + copy.stored().lifetime() : 0;
    return copy.isUnexpired(arrivedAt + lead) && wants(copy);
  }

  /** Rule 4(b): the value reflects every invalidation that had succeeded when the read arrived. */
  boolean isCoveredBy(Copy copy, View current) {
    return leased && view == current && copy.stamp() >= pos;
  }

  boolean arrivedAfter(long position) {
    return pos > position;
  }

  /** Rule 4(c). */
  boolean arrivedBefore(Found.Own load) {
    return number <= load.arrivals();
  }
}
