package io.corral.impl.read;

import io.corral.impl.coherence.View;
import io.corral.impl.event.Caller;
import io.corral.impl.event.Purpose;
import io.corral.impl.load.Origin;
import io.corral.impl.memory.Charge;
import io.corral.impl.value.Answer;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Stored;
import io.vertx.core.Promise;
import org.jspecify.annotations.Nullable;

/**
 * One key of a call that missed the local tier, with what the node knew when it arrived (rule 4).
 */
final class Read {
  private final CacheKey key;
  private final Query query;
  private final @Nullable Batch batch;
  private final Caller caller;
  private final Admitted admitted;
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
      Caller caller,
      Admitted admitted,
      long number,
      View view,
      long now) {
    this.key = key;
    this.query = query;
    this.batch = batch;
    this.caller = caller;
    this.admitted = admitted;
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

  Caller caller() {
    return caller;
  }

  Promise<Answer> answer() {
    return admitted.answer();
  }

  /** Whether it has had its answer or its failure, ahead of its flight. */
  boolean isOver() {
    return answer().future().isComplete();
  }

  Charge charge() {
    return admitted.charge();
  }

  /** It waits for a flight that another read has paid for. */
  void onJoined() {
    charge().tryResize(Math.min(charge().bytes(), query.costOf(key.key()) - Admitted.FLIGHT_BYTES));
  }

  /** A nested read has a loader waiting for its answer, whatever the outermost read is for. */
  boolean isFor(Purpose purpose) {
    return purpose == (query.isNested() ? Purpose.ANSWER : caller.purpose());
  }

  /**
   * Only a waiting caller is better off with a stale value. A load in the background would waste
   * it.
   */
  boolean takesStale() {
    return caller.purpose() == Purpose.ANSWER;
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
