package io.corral.impl.election;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.time.Loop;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * For the keys that were loaded within their {@code minReloadInterval}, when that ends. Past its
 * bytes it forgets the oldest. A key that is hot comes back with its next load.
 */
public final class Cooldowns {
  private static final long BYTES_A_KEY = 100;
  private static final long SWEEP = MILLISECONDS.toNanos(250);

  private final Loop loop;
  private final long mostKeys;

  /** In the order of their starts. */
  private final Map<Long, Long> ends = new LinkedHashMap<>();

  private boolean sweeping;

  Cooldowns(Loop loop, long bytes) {
    this.loop = loop;
    this.mostKeys = bytes / BYTES_A_KEY;
  }

  public void start(long slot, long length) {
    if (length > 0 && length > remaining(slot)) {
      ends.remove(slot);
      ends.put(slot, loop.now() + length);
      if (ends.size() > mostKeys) {
        ends.remove(ends.keySet().iterator().next());
      }
      sweepLater();
    }
  }

  public void end(long slot) {
    ends.remove(slot);
  }

  public long remaining(long slot) {
    Long end = ends.get(slot);
    return end == null ? 0 : Math.max(0, end - loop.now());
  }

  private void sweepLater() {
    if (!sweeping && !ends.isEmpty()) {
      sweeping = true;
      loop.schedule(SWEEP, this::sweep);
    }
  }

  private void sweep() {
    long now = loop.now();
    Iterator<Long> oldestFirst = ends.values().iterator();
    while (oldestFirst.hasNext() && oldestFirst.next() <= now) {
      oldestFirst.remove();
    }
    sweeping = false;
    sweepLater();
  }
}
