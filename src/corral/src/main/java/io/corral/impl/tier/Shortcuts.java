package io.corral.impl.tier;

import io.corral.impl.value.Copy;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Leads from a key straight to its copy, for the copies that have been hit of late. Caffeine's way
 * goes through two more objects, and fetching those from memory would be most of a hit's time.
 *
 * <p>A key has two slots that it may be in, and loses its own when another needs it. Any thread may
 * call it.
 *
 * <p>It holds up to 65,536 copies. Their hits are reported to Caffeine only at gaps that double
 * from 1 ms to a second.
 */
final class Shortcuts {
  /** Of {@code localMaxSize}. A slot takes four. */
  private static final int BYTES_A_SLOT = 1024;

  private static final int SLOTS_A_COPY = 16;
  private static final int FEWEST_SLOTS = 16;
  private static final int MOST_SLOTS = 1 << 16;

  /** Spreads the hash codes of keys that differ only at their ends. */
  private static final int GOLDEN_RATIO = 0x9e3779b9;

  private static final VarHandle SLOT = MethodHandles.arrayElementVarHandle(Copy[].class);

  /** Not an atomic array, whose cast would fetch the copy's header from memory as well. */
  private volatile @Nullable Copy[] slots = new Copy[FEWEST_SLOTS];

  private final int mostSlots;

  Shortcuts(long localMaxSize) {
    this.mostSlots =
        Integer.highestOneBit(
            (int) Math.max(FEWEST_SLOTS, Math.min(MOST_SLOTS, localMaxSize / BYTES_A_SLOT)));
  }

  /** Grows with the tier. Call it on the loop. */
  void makeRoomFor(long copies) {
    @Nullable Copy[] old = slots;
    if (old.length < mostSlots && old.length < copies * SLOTS_A_COPY) {
      slots = new Copy[2 * old.length];
      for (Copy copy : old) {
        if (copy != null) {
          add(copy);
        }
      }
    }
  }

  long bytes() {
    return (long) Integer.BYTES * slots.length;
  }

  @Nullable Copy find(String key) {
    @Nullable Copy[] table = slots;
    int slot = slotOf(table, key);
    Copy copy = at(table, slot);
    if (copy != null && copy.hasKey(key)) {
      return copy;
    }
    copy = at(table, slot ^ 1);
    return copy != null && copy.hasKey(key) ? copy : null;
  }

  void add(Copy copy) {
    @Nullable Copy[] table = slots;
    int first = slotOf(table, copy.key());
    Copy inFirst = at(table, first);
    Copy inSecond = at(table, first ^ 1);
    if (inFirst == copy || inSecond == copy) {
      return;
    }
    boolean second = inFirst != null && (inSecond == null || inSecond.isIdlerThan(inFirst));
    int slot = second ? first ^ 1 : first;
    SLOT.setVolatile(table, slot, copy);
    // It may have left the tier since the caller found it. Then either this sees that it has, or
    // the one that took it out sees this slot.
    if (!copy.isHeld()) {
      clear(table, slot, copy);
    }
  }

  /** The copy has left the tier. */
  void remove(Copy copy) {
    copy.leave();
    @Nullable Copy[] table = slots;
    int slot = slotOf(table, copy.key());
    clear(table, slot, copy);
    clear(table, slot ^ 1, copy);
  }

  private static void clear(@Nullable Copy[] table, int slot, Copy copy) {
    if (at(table, slot) == copy) {
      SLOT.compareAndSet(table, slot, copy, null);
    }
  }

  private static @Nullable Copy at(@Nullable Copy[] table, int slot) {
    return (Copy) SLOT.getVolatile(table, slot);
  }

  private static int slotOf(@Nullable Copy[] table, String key) {
    return (key.hashCode() * GOLDEN_RATIO) >>> Integer.numberOfLeadingZeros(table.length - 1);
  }
}
