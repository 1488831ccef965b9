package io.corral.impl.read;

import io.corral.impl.memory.Charge;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import org.jspecify.annotations.Nullable;

/**
 * The older value of a flight's key. A flight may wait long, and the local tier may let go of the
 * value meanwhile, so it keeps the bytes only if it can use them and pay for them. On the loop.
 */
final class KnownValue {
  private final Reading reading;
  private @Nullable Copy copy;
  private @Nullable Charge charge;
  private Runnable onSet = () -> {};

  /** Whether the copy has lost its bytes only for lack of room. */
  private boolean unaffordable;

  KnownValue(Reading reading, CacheKey key) {
    this.reading = reading;
    Copy held = reading.tiers().local().peek(key.key());
    if (held != null) {
      set(held);
    }
  }

  void set(Copy old) {
    release();
    boolean valid = reading.tiers().isValid(old);
    charge = valid ? reading.idleValues().tryCharge(old.fullSize()) : null;
    unaffordable = valid && charge == null;
    copy = charge != null ? old : old.withoutValue();
    onSet.run();
  }

  void onSet(Runnable task) {
    onSet = task;
  }

  /** What the flight holds, which without its bytes is never valid. */
  @Nullable Copy held() {
    return copy;
  }

  /** The same, or the local tier's copy if the flight could not pay for its own. Do not keep it. */
  @Nullable Copy best() {
    Copy local = unaffordable && copy != null ? reading.tiers().local().peek(copy.key()) : null;
    return local != null ? local : copy;
  }

  void release() {
    if (charge != null) {
      charge.release();
    }
  }
}
