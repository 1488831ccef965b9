package io.corral.impl.coherence;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The latest position at which each scope was invalidated. The loop writes; any thread reads, with
 * no lock and no allocation.
 *
 * <p>It is a table of (scope, floor) pairs with linear probing. Nothing is removed in place: a
 * table that fills is replaced by one without the floors that the horizon has passed, so its size
 * is bounded by {@code logWindow}.
 */
final class Floors {
  private static final int FEWEST_SLOTS = 64;

  private volatile AtomicLongArray table = new AtomicLongArray(2 * FEWEST_SLOTS);
  private int used;

  /** Returns the scope's floor, or 0 if it has none above the horizon. */
  long of(long scope) {
    AtomicLongArray pairs = table;
    int at = find(pairs, scope);
    // An empty slot may be filling with another scope just now.
    return pairs.get(at) == scope ? pairs.get(at + 1) : 0;
  }

  /** Sets a floor. Readers must already be able to see {@code horizon}. */
  void raise(long scope, long floor, long horizon) {
    if (used > table.length() / 3) {
      forgetUpTo(horizon);
    }
    put(table, scope, floor);
  }

  private void put(AtomicLongArray pairs, long scope, long floor) {
    int at = find(pairs, scope);
    pairs.setRelease(at + 1, floor);
    if (pairs.getPlain(at) == 0) {
      pairs.setRelease(at, scope);
      used++;
    }
  }

  private void forgetUpTo(long horizon) {
    AtomicLongArray old = table;
    int kept = 0;
    for (int at = 0; at < old.length(); at += 2) {
      kept += old.getPlain(at + 1) > horizon ? 1 : 0;
    }
    int slots = Math.max(FEWEST_SLOTS, Integer.highestOneBit(kept) * 4);
    AtomicLongArray fresh = new AtomicLongArray(2 * slots);
    used = 0;
    for (int at = 0; at < old.length(); at += 2) {
      if (old.getPlain(at + 1) > horizon) {
        put(fresh, old.getPlain(at), old.getPlain(at + 1));
      }
    }
    table = fresh;
  }

  /** The index of the scope's pair, or of the empty one where it would go. */
  private static int find(AtomicLongArray pairs, long scope) {
    int mask = pairs.length() - 2;
    for (int at = ((int) scope << 1) & mask; ; at = (at + 2) & mask) {
      long held = pairs.get(at);
      if (held == scope || held == 0) {
        return at;
      }
    }
  }
}
