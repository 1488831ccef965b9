package io.corral.impl.read;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Use;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.load.LoadLimiter;
import io.corral.impl.memory.Account;
import io.corral.impl.memory.Charge;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Decides on the caller's thread whether a miss may go to the loop. It needs room in the budget.
 *
 * <p>A miss learns that the wait for permits is full only after it has asked Redis and won an
 * election. Some of that is the price of serving Redis's hits meanwhile. Past 1,000 a second,
 * misses are refused here for as long as enough reads are waiting to fill the queue.
 *
 * <p>A cache that overflows though it loads thousands of keys a second is short of processor time.
 * A long queue then outlives the young generation, and the collector takes a third of that time. So
 * for a while, only enough reads may wait to keep the permits busy. What is refused meanwhile does
 * not prolong that, or callers who try again at once would keep it going.
 */
final class Admission {
  private static final long DEBT_A_REFUSAL = MILLISECONDS.toNanos(1);
  private static final long FORGIVEN = SECONDS.toNanos(1);
  private static final long MOST_DEBT = SECONDS.toNanos(10);
  private static final int REFUSALS_OF_A_FLOOD = 1000;
  private static final long SHORT_QUEUE_TIME = SECONDS.toNanos(2);
  private static final long SHORT_QUEUE_A_PERMIT = 16;

  private final Reading reading;
  private final LoadLimiter limiter;

  /** For reads that a flood of misses must not stop: nested ones, and those with a local copy. */
  private final Account reserve;

  /** Made once, since a flood is refused very often. */
  private final String tooBusy;

  private final AtomicInteger refusedWhileFast = new AtomicInteger();
  private volatile long paidOffAt;
  private volatile long shortQueueUntil;

  Admission(Reading reading, LoadLimiter limiter) {
    this.reading = reading;
    this.limiter = limiter;
    this.reserve = reading.tiers().budget().reserveAccount(Use.READS, reading.cache());
    this.tooBusy = "cache " + reading.cache() + " is loading as fast as it can; try again later";
  }

  /** Returns the charge for a read of one key, or null. */
  @Nullable Charge admit(String key, Query query, long cost, long now) {
    return charge(key, query, cost, isQueueFull(key, query, now) || isShortQueueFull(key, now));
  }

  /** The same for a slice of many keys, given its first. Its refusal wastes the earlier slices. */
  @Nullable Charge admitSlice(String key, Query query, long cost, long now) {
    return charge(key, query, cost, isQueueFull(key, query, now));
  }

  private @Nullable Charge charge(String key, Query query, long cost, boolean full) {
    Charge charge = full ? null : reading.waiting().tryCharge(cost);
    boolean urgent = charge == null && (query.isNested() || reading.tiers().holds(key));
    return urgent ? reserve.tryCharge(cost) : charge;
  }

  /** Counts a read of one key that was not admitted, and returns what to tell its caller. */
  CorralException refuse(String key, Query query, long cost, long now) {
    if (now < shortQueueUntil) {
      reading.listener().on(CacheEvent.LOAD_REFUSED);
      return new CorralException(ErrorCode.OVERLOADED, tooBusy);
    }
    if (!limiter.isFast(now)) {
      refusedWhileFast.setOpaque(0);
    } else if (refusedWhileFast.incrementAndGet() % REFUSALS_OF_A_FLOOD == 0) {
      shortQueueUntil = now + SHORT_QUEUE_TIME;
    }
    return refuseSlice(key, query, cost, now);
  }

  /** The same for a slice. It does not shorten the queue, which would only keep others out. */
  CorralException refuseSlice(String key, Query query, long cost, long now) {
    limiter.onTurnedAway(now);
    if (!isQueueFull(key, query, now)) {
      return reading.waiting().refuse(cost);
    }
    reading.listener().on(CacheEvent.LOAD_REFUSED);
    return limiter.queueFull();
  }

  /** A flight has been refused its load. On the loop. */
  void onLoadRefused() {
    long now = reading.loop().now();
    paidOffAt = Math.min(now + MOST_DEBT, Math.max(now, paidOffAt) + DEBT_A_REFUSAL);
  }

  private boolean isQueueFull(String key, Query query, long now) {
    CacheOptions options = reading.options();
    long places = (long) options.getMaxWaitQueueSize() + options.getMaxConcurrentLoads();
    return paidOffAt - now > FORGIVEN && reading.waiting().held() >= places * query.costOf(key);
  }

  private boolean isShortQueueFull(String key, long now) {
    long places = SHORT_QUEUE_A_PERMIT * reading.options().getMaxConcurrentLoads();
    return now < shortQueueUntil && reading.waiting().held() >= places * Admitted.costOf(key);
  }
}
