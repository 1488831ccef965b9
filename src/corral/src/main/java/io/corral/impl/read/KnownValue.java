package io.corral.impl.read;

import io.corral.impl.memory.Charge;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Stored;
import org.jspecify.annotations.Nullable;

/**
 * The older value of a flight's key. A flight may wait long, and the local tier may let go of the
 * value meanwhile, so it keeps the bytes only if it can use them and pay for them. On the loop.
 */
final class KnownValue {
  private final Reading reading;
  private final boolean bypassed;
  private @Nullable Copy copy;
  private @Nullable Charge charge;
  private Runnable onSet = () -> {};

  /** Whether the copy has lost its bytes only for lack of room. */
  private boolean unaffordable;

  KnownValue(Reading reading, Read starter) {
    this.reading = reading;
    this.bypassed = starter.query().isBypassed();
    Copy held = reading.tiers().local().peek(starter.key().key());
    if (held != null) {
      set(held);
    }
  }

  /** Redis has a value that the flight cannot end with. */
  void onSeen(Copy old) {
    if (copy == null || reading.tiers().isValid(old)) {
      set(reading.tiers().keep(old));
    }
  }

  private void set(Copy old) {
    release();
    boolean valid = reading.tiers().isValid(old);
    charge = valid ? reading.idleValues().tryCharge(old.fullSize()) : null;
    unaffordable = valid && charge == null;
    copy = charge != null ? old : old.withoutValue();
    onSet.run();
  }

  /** Runs a task whenever there is another such value. */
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

  /** Whether a result that cannot be stored shows that this value should not be served again. */
  boolean isSupersededBy(Stored result) {
    return copy != null
        && result.lifetime() == 0
        && result.trust() == Stored.Trust.FULL
        && !bypassed;
  }

  /** How the flight has ended decides whether a stale window may go on serving this value. */
  void onLanded(@Nullable Found found) {
    Copy old = best();
    if (old == null) {
      return;
    }
    Stored result = Found.valueOf(found);
    if (found instanceof Found.Withheld || (result != null && isSupersededBy(result))) {
      reading.tiers().local().remove(old);
    } else if (result != null && result.isDegraded()) {
      reading.tiers().staleness().onFailure(old);
    }
  }

  void release() {
    if (charge != null) {
      charge.release();
    }
  }
}
