package io.corral.impl.memory;

import static io.vertx.core.Future.failedFuture;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.vertx.core.Future;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** What one cache, or the node itself, holds for one use. Any thread may call it. */
public final class Account {
  /** A cache has a dozen accounts, and a node may have hundreds of caches. */
  private static final AtomicLongFieldUpdater<Account> HELD =
      AtomicLongFieldUpdater.newUpdater(Account.class, "held");

  private final Budget budget;
  private final Room room;
  private final Use use;
  private final @Nullable String cache;
  private final @Nullable Account fallback;
  private volatile long held;

  /** Made once, since a flood is refused millions of times a second. */
  private @Nullable String full;

  Account(Budget budget, Room room, Use use, @Nullable String cache, @Nullable Account fallback) {
    this.budget = budget;
    this.room = room;
    this.use = use;
    this.cache = cache;
    this.fallback = fallback;
  }

  /** A charge of nothing yet. */
  public Charge open() {
    return new Charge(this, this, 0);
  }

  /** Is told how much a queue is to hold in all, and says whether it may. It counts refusals. */
  public LongPredicate openForAQueue() {
    Charge charge = open();
    return bytes -> {
      boolean fits = charge.tryResize(bytes);
      if (!fits) {
        budget.countRefusal(use);
      }
      return fits;
    };
  }

  /** Returns null if there is no room. */
  public @Nullable Charge tryCharge(long bytes) {
    Account payer = takeFromAny(bytes);
    return payer == null ? null : new Charge(this, payer, bytes);
  }

  /** Runs a call if there is room for it, and holds the charge until its caller has the result. */
  public <T extends @Nullable Object> Future<T> admit(
      long bytes, Function<Charge, Future<T>> call) {
    Charge charge = tryCharge(bytes);
    return charge == null ? failedFuture(refuse(bytes)) : charge.during(call);
  }

  /**
   * Returns what to tell a caller who is refused so many bytes, and counts it if they could ever
   * fit.
   */
  public CorralException refuse(long bytes) {
    if (bytes <= most()) {
      budget.countRefusal(use);
    }
    return refusalOf(bytes);
  }

  /** The same, without counting it. */
  CorralException refusalOf(long bytes) {
    if (bytes > most()) {
      return new CorralException(
          ErrorCode.TOO_LARGE,
          "%s needs %s of memory, and the node's maxMemory of %s lets one call have %s"
              .formatted(
                  cache == null ? "this call" : "this call to cache " + cache,
                  Sizes.about(bytes),
                  Sizes.about(budget.limit()),
                  Sizes.about(most())));
    }
    String message = full;
    if (message == null) {
      message =
          "the node has no room for more %s%s within its maxMemory of %s; try again later"
              .formatted(
                  use.words(),
                  cache == null ? "" : " of cache " + cache,
                  Sizes.about(budget.limit()));
      full = message;
    }
    return new CorralException(ErrorCode.OVERLOADED, message);
  }

  /** The most that it can hold, on a node with nothing else to do. */
  public long most() {
    return room.most();
  }

  public long held() {
    return held + (fallback == null ? 0 : fallback.held());
  }

  /** Returns the first that had room, of itself and those that it falls back on. */
  @Nullable Account takeFromAny(long bytes) {
    if (tryTake(bytes)) {
      return this;
    }
    return fallback == null ? null : fallback.takeFromAny(bytes);
  }

  boolean tryTake(long bytes) {
    if (!room.tryTake(held, bytes)) {
      return false;
    }
    HELD.addAndGet(this, bytes);
    budget.add(use, bytes);
    return true;
  }

  void giveBack(long bytes) {
    if (bytes > 0) {
      HELD.addAndGet(this, -bytes);
      budget.add(use, -bytes);
      room.giveBack(bytes);
    }
  }
}
