package io.corral.impl.cache;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Leads from a key straight to its copy, for the copies that have been hit of late. Caffeine's way
 * goes through two more objects, and fetching those from memory would be most of a hit's time.
 *
 * <p>A key has two slots that it may be in, and loses its own when another needs it. Any thread may
 * call it.
 */
final class Shortcuts {
  /** Of {@code localMaxSize}. A slot takes four. */
  private static final int BYTES_A_SLOT = 1024;

  private static final int FEWEST_SLOTS = 16;
  private static final int MOST_SLOTS = 1 << 16;

  /** Spreads the hash codes of keys that differ only at their ends. */
  private static final int GOLDEN_RATIO = 0x9e3779b9;

  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Copy[].class);

  /** Not an atomic array, whose cast would fetch the copy's header from memory as well. */
  private final @Nullable Copy[] slots;

  private final int shift;

  Shortcuts(long localMaxSize) {
    int size =
        Integer.highestOneBit(
            (int) Math.max(FEWEST_SLOTS, Math.min(MOST_SLOTS, localMaxSize / BYTES_A_SLOT)));
    this.slots = new Copy[size];
    this.shift = Integer.numberOfLeadingZeros(size - 1);
  }

  @Nullable Copy find(String key) {
    int slot = slotOf(key);
    Copy copy = at(slot);
    if (copy != null && copy.hasKey(key)) {
      return copy;
    }
    copy = at(slot ^ 1);
    return copy != null && copy.hasKey(key) ? copy : null;
  }

  void add(Copy copy) {
    int first = slotOf(copy.key());
    Copy inFirst = at(first);
    Copy inSecond = at(first ^ 1);
    if (inFirst == copy || inSecond == copy) {
      return;
    }
    boolean second = inFirst != null && (inSecond == null || inSecond.isIdlerThan(inFirst));
    int slot = second ? first ^ 1 : first;
    SLOT.setVolatile(slots, slot, copy);
    // It may have left the tier since the caller found it. Then either this sees that it has, or
    // the one that took it out sees this slot.
    if (!copy.isHeld()) {
      clear(slot, copy);
    }
  }

  /** The copy has left the tier. */
  void remove(Copy copy) {
    copy.leave();
    int slot = slotOf(copy.key());
    clear(slot, copy);
    clear(slot ^ 1, copy);
  }

  private void clear(int slot, Copy copy) {
    if (at(slot) == copy) {
      SLOT.compareAndSet(slots, slot, copy, null);
    }
  }

  private @Nullable Copy at(int slot) {
    return (Copy) SLOT.getVolatile(slots, slot);
  }

  private int slotOf(String key) {
    return (key.hashCode() * GOLDEN_RATIO) >>> shift;
  }
}
