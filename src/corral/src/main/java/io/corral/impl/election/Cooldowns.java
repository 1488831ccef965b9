package io.corral.impl.election;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.time.Loop;

/**
 * For the keys that were loaded within their {@code minReloadInterval}, when that ends. Past its
 * bytes it forgets the oldest. A key that is hot comes back with its next load.
 */
public final class Cooldowns {
  private static final long BYTES_A_KEY = 100;
  private static final long SWEEP = MILLISECONDS.toNanos(250);

  private final Loop loop;
  private final long mostKeys;
  private final SlotTable<Long> ends;

  Cooldowns(Loop loop, long bytes) {
    this.loop = loop;
    this.mostKeys = bytes / BYTES_A_KEY;
    this.ends = new SlotTable<>(loop, SWEEP, end -> end, slot -> {});
  }

  public void start(long slot, long length) {
    if (length > 0 && length > remaining(slot)) {
      ends.putLast(slot, loop.now() + length);
      if (ends.size() > mostKeys) {
        ends.removeFirst();
      }
    }
  }

  public void end(long slot) {
    ends.remove(slot);
  }

  public long remaining(long slot) {
    Long end = ends.get(slot);
    return end == null ? 0 : Math.max(0, end - loop.now());
  }
}
