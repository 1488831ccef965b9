package io.corral.impl.metrics;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * An exact count that costs a long-lived thread no atomic instruction: it adds to a cell that it
 * alone writes. A thread whose cell is taken adds to a {@link LongAdder}.
 */
final class HitCount {
  private static final int CELLS = 64;

  /** Longs from one cell to the next, so that each has a cache line. */
  private static final int STRIDE = 8;

  private final AtomicReferenceArray<@Nullable Thread> owners = new AtomicReferenceArray<>(CELLS);

  private final LongAdder others = new LongAdder();

  /** Empty until a thread has taken a cell. An owner has seen the real one, by {@link #take}. */
  private AtomicLongArray counts = new AtomicLongArray(0);

  /** Adds one. Returns a number that differs from call to call, for a {@link Sampler}. */
  long increment() {
    Thread thread = Thread.currentThread();
    int cell = (int) thread.getId() & (CELLS - 1);
    Thread owner = owners.getPlain(cell);
    if (owner != thread && (owner != null || !take(cell, thread))) {
      others.increment();
      return ThreadLocalRandom.current().nextLong();
    }
    int at = (cell + 1) * STRIDE;
    long count = counts.getPlain(at) + 1;
    counts.setOpaque(at, count);
    return count;
  }

  private synchronized boolean take(int cell, Thread thread) {
    if (counts.length() == 0) {
      counts = new AtomicLongArray((CELLS + 1) * STRIDE);
    }
    return owners.compareAndSet(cell, null, thread);
  }

  synchronized long sum() {
    long sum = others.sum();
    for (int at = STRIDE; at < counts.length(); at += STRIDE) {
      sum += counts.get(at);
    }
    return sum;
  }

  /**
   * Frees the cells of threads that have ended. Their counts stay. One thread at a time calls it.
   */
  void freeCells() {
    for (int cell = 0; cell < CELLS; cell++) {
      Thread owner = owners.get(cell);
      if (owner != null && !owner.isAlive()) {
        owners.set(cell, null);
      }
    }
  }
}
