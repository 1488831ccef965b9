package io.corral.impl.memory;

import static java.util.Objects.requireNonNull;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that one node may hold. Work in flight gets two fifths, and a tenth is set aside for
 * work that a flood must not stop. A little is for operators alone, and the rest is for the local
 * tiers. Any thread may call it.
 *
 * <p>One kind of work of one cache may hold three times the room that it leaves free, so a flood
 * never takes all of it. An invalidation that names one cache and no tags counts as that cache's.
 */
public final class Budget {
  /** More would only lengthen the queues. It has room for a value of the largest size. */
  private static final long MOST_FOR_WORK = 2 * Sizes.GB;

  /** Enough for the status of thousands of caches. */
  private static final long MOST_FOR_OPERATORS = 8 * Sizes.MB;

  private final long limit;
  private final Room work;
  private final Room waiting;
  private final Room reserve;
  private final Room operators;
  private final Map<Use, LongAdder> used = adders();
  private final Map<Use, LongAdder> refusals = adders();

  public Budget(long limit) {
    this.limit = limit;
    this.work = new Room(Math.min(MOST_FOR_WORK, limit * 2 / 5), null);
    this.waiting = new Room(work.size() * 2 / 3, work);
    this.reserve = new Room(work.size() / 4, null);
    this.operators = new Room(Math.min(MOST_FOR_OPERATORS, work.size() / 16), null);
  }

  /** The {@code maxMemory} of a node that sets none: two fifths of the heap, in whole megabytes. */
  public static long defaultLimit() {
    return Runtime.getRuntime().maxMemory() / 5 * 2 / Sizes.MB * Sizes.MB;
  }

  /** Opens an account for one use by one cache, or with null by the node itself. */
  public Account account(Use use, @Nullable String cache) {
    return new Account(this, work, use, cache, null);
  }

  /**
   * The same, for a cache's waiting reads. Those of all caches together leave room for large
   * values.
   */
  public Account readsAccount(String cache) {
    return new Account(this, waiting, Use.READS, cache, null);
  }

  /** The same as {@link #account}, for one that turns to the reserve when it is refused. */
  public Account urgentAccount(Use use, @Nullable String cache) {
    return new Account(this, work, use, cache, reserveAccount(use, cache));
  }

  /** The same, for one that has only the reserve. */
  public Account reserveAccount(Use use, @Nullable String cache) {
    return new Account(this, reserve, use, cache, null);
  }

  /** An urgent account of the node's that has room even when floods have filled the reserve. */
  public Account operatorsAccount(Use use) {
    Account last = new Account(this, operators, use, null, null);
    return new Account(this, work, use, null, new Account(this, reserve, use, null, last));
  }

  public long limit() {
    return limit;
  }

  /** What ordinary work may hold in all. */
  public long forWork() {
    return work.size();
  }

  /** What one step of a large job should hold. */
  public long forASlice() {
    return work.size() / 8;
  }

  /** What one of the election's tables may hold. No call pays for them. */
  public long forATable() {
    return work.size() / 16;
  }

  /** What the local tiers and the caches' bookkeeping may hold together. */
  public long forTiers() {
    return limit - work.size() - reserve.size() - operators.size();
  }

  public long used(Use use) {
    return requireNonNull(used.get(use)).sum();
  }

  public long used() {
    return used.values().stream().mapToLong(LongAdder::sum).sum();
  }

  /** How many calls have been refused for lack of room. */
  public long refusals(Use use) {
    return requireNonNull(refusals.get(use)).sum();
  }

  /** Sets a use that is measured rather than charged. One thread does so. */
  public void report(Use use, long bytes) {
    add(use, bytes - used(use));
  }

  void add(Use use, long bytes) {
    requireNonNull(used.get(use)).add(bytes);
  }

  void countRefusal(Use use) {
    requireNonNull(refusals.get(use)).increment();
  }

  private static Map<Use, LongAdder> adders() {
    Map<Use, LongAdder> adders = new EnumMap<>(Use.class);
    for (Use use : Use.values()) {
      adders.put(use, new LongAdder());
    }
    return adders;
  }
}
