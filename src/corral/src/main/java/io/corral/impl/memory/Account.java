package io.corral.impl.memory;

import static io.vertx.core.Future.failedFuture;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Sizes;
import io.vertx.core.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What one cache, or the node itself, holds for one use. Any thread may call it. */
public final class Account {
  private final Budget budget;
  private final Pool pool;
  private final Use use;
  private final @Nullable String cache;
  private final @Nullable Account fallback;
  private final AtomicLong held = new AtomicLong();

  /** Made once, since a flood is refused millions of times a second. */
  private @Nullable String full;

  Account(Budget budget, Pool pool, Use use, @Nullable String cache, @Nullable Account fallback) {
    this.budget = budget;
    this.pool = pool;
    this.use = use;
    this.cache = cache;
    this.fallback = fallback;
  }

  /** A charge of nothing yet. */
  public Charge open() {
    return new Charge(this, this, 0);
  }

  /** Returns null if there is no room. */
  public @Nullable Charge tryCharge(long bytes) {
    if (tryTake(bytes)) {
      return new Charge(this, this, bytes);
    }
    return fallback != null && fallback.tryTake(bytes) ? new Charge(this, fallback, bytes) : null;
  }

  /** Runs a call if there is room for it, and holds the charge until its caller has the result. */
  public <T extends @Nullable Object> Future<T> admit(
      long bytes, Function<Charge, Future<T>> call) {
    Charge charge = tryCharge(bytes);
    return charge == null ? failedFuture(refuse(bytes)) : charge.during(call);
  }

  /** Counts a refusal of so many bytes, and returns what to tell the caller. */
  public CorralException refuse(long bytes) {
    budget.countRefusal(use);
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
    return pool.most();
  }

  public long held() {
    return held.get() + (fallback == null ? 0 : fallback.held());
  }

  @Nullable Account fallback() {
    return fallback;
  }

  boolean tryTake(long bytes) {
    if (!pool.tryTake(held.get(), bytes)) {
      return false;
    }
    held.addAndGet(bytes);
    budget.add(use, bytes);
    return true;
  }

  void giveBack(long bytes) {
    if (bytes > 0) {
      held.addAndGet(-bytes);
      budget.add(use, -bytes);
      pool.giveBack(bytes);
    }
  }
}
