package io.corral.impl.tier;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Budget;
import io.corral.impl.time.Loop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/**
 * Divides the budget's room for local tiers among the caches. Each gets what it holds and a little
 * to grow into. When that is too much, the greediest are cut to equal shares, and those of idle
 * caches to less. Call it on the loop.
 *
 * <p>A tier that has not been read for 10 s gets an eighth of an equal share.
 */
public final class TierShares {
  private static final long INTERVAL = SECONDS.toNanos(1);
  private static final long IDLE_AFTER = SECONDS.toNanos(10);

  /** A cache that is being read has so many times the claim of an idle one. */
  private static final int CLAIM_OF_THE_BUSY = 8;

  private static final long LEAST_SLACK = 16 * Sizes.KB;

  private final Loop loop;
  private final Budget budget;
  private final List<TierShare> shares = new ArrayList<>();
  private Loop.Timer timer = Loop.Timer.NONE;

  public TierShares(Loop loop, Budget budget) {
    this.loop = loop;
    this.budget = budget;
  }

  /** The share of a cache whose {@code localMaxSize} is {@code cap}. */
  TierShare open(long cap, Supplier<LocalTier> tier) {
    if (shares.isEmpty()) {
      timer = loop.schedule(INTERVAL, this::review);
    }
    TierShare share = new TierShare(cap, tier);
    shares.add(share);
    return share;
  }

  private void review() {
    timer = loop.schedule(INTERVAL, this::review);
    divide();
    shares.forEach(share -> share.heaviest = 0);
  }

  private void divide() {
    long caps = 0;
    long held = 0;
    long residue = 0;
    long claims = 0;
    for (TierShare share : shares) {
      share.look();
      caps += share.cap;
      held += share.atMost;
      residue += share.tier.get().residue();
      claims += share.claim;
    }
    budget.report(Use.TIERS, held + residue);
    long room =
        Math.max(budget.forTiers() / 8, budget.forTiers() - budget.used(Use.BOOKKEEPING) - residue);
    if (caps <= room) {
      shares.forEach(share -> share.allow(share.cap));
      return;
    }
    shares.sort(Comparator.comparingDouble(share -> (double) share.wanted / share.claim));
    for (TierShare share : shares) {
      long fair = room / claims * share.claim;
      // In steps, since each change makes Caffeine forget how to divide its own room.
      long allowed = share.wanted <= fair ? share.wanted : fair - fair % stepOf(fair, 64);
      share.allow(allowed);
      room -= allowed;
      claims -= share.claim;
    }
  }

  private static long stepOf(long bytes, int steps) {
    return Math.max(1, Long.highestOneBit(bytes) / steps);
  }

  /** What one cache's tier may hold. */
  final class TierShare {
    private final long cap;
    private final Supplier<LocalTier> tier;
    private volatile long allowed;
    private long wanted;
    private int claim;
    private long usedAt;

    /** What the tier held at the last look, and all that has been put in since. */
    private long atMost;

    private long heaviest;

    /** Whether it has got less than it wanted. Then it waits for the next review. */
    private boolean cut;

    private TierShare(long cap, Supplier<LocalTier> tier) {
      this.cap = cap;
      this.tier = tier;
    }

    /** Any thread may ask. */
    long allowed() {
      return allowed;
    }

    /** Grows, if it can, for a copy that is about to be put in. */
    void makeRoomFor(long weight) {
      usedAt = loop.now();
      heaviest = Math.max(heaviest, weight);
      if (atMost + weight > allowed && allowed < cap && !cut) {
        atMost = tier.get().exactBytes();
        if (atMost + weight > allowed) {
          divide();
        }
      }
      atMost += weight;
    }

    void close() {
      if (shares.remove(this) && shares.isEmpty()) {
        timer.cancel();
      }
    }

    private void look() {
      if (tier.get().takeUse()) {
        usedAt = loop.now();
      }
      boolean busy = loop.now() - usedAt < IDLE_AFTER;
      claim = busy ? CLAIM_OF_THE_BUSY : 1;
      atMost = tier.get().exactBytes();
      long needed = atMost + heaviest;
      long slack = cut && busy ? needed : needed / 8;
      long roomy = needed + Math.max(LEAST_SLACK, slack);
      wanted = Math.min(cap, roomy - roomy % stepOf(roomy, 16) + stepOf(roomy, 16));
    }

    private void allow(long bytes) {
      cut = bytes < wanted;
      if (bytes != allowed) {
        allowed = bytes;
        tier.get().resize(bytes);
      }
    }
  }
}
