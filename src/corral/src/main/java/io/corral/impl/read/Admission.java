package io.corral.impl.read;

import io.corral.CorralException;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Use;
import org.jspecify.annotations.Nullable;

/** Decides on the caller's thread whether a miss may go to the loop. */
final class Admission {
  private final Reading reading;
  private final Overflow overflow;
  private final LoadLimiter limiter;

  /** For reads that a flood of misses must not stop: nested ones, and those with a local copy. */
  private final Account reserve;

  Admission(Reading reading, Overflow overflow, LoadLimiter limiter) {
    this.reading = reading;
    this.overflow = overflow;
    this.limiter = limiter;
    this.reserve = reading.tiers().budget().reserveAccount(Use.READS, reading.cache());
  }

  /** Returns the charge for reads of this cost, the first of which has this key, or null. */
  @Nullable Charge admit(String key, Query query, long cost, long now) {
    Charge charge =
        overflow.refuses(query.costOf(key), now) ? null : reading.waiting().tryCharge(cost);
    boolean urgent = charge == null && (query.isNested() || reading.tiers().holds(key));
    return urgent ? reserve.tryCharge(cost) : charge;
  }

  /** Counts reads that were not admitted, and returns what to tell their caller. */
  CorralException refuse(String key, Query query, long cost, long now) {
    limiter.onTurnedAway(now);
    return overflow.refuses(query.costOf(key), now)
        ? overflow.refuse()
        : reading.waiting().refuse(cost);
  }
}
