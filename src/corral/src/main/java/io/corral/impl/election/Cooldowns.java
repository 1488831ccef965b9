package io.corral.impl.election;

import io.corral.impl.time.Loop;
import java.util.HashMap;
import java.util.Map;

/** For the keys that were loaded within their {@code minReloadInterval}, when that ends. */
public final class Cooldowns {
  private static final int MOST_KEYS = 1_000_000;

  private final Loop loop;
  private final Map<Long, Long> ends = new HashMap<>();

  public Cooldowns(Loop loop) {
    this.loop = loop;
  }

  public void start(long slot, long length) {
    if (length > 0 && length > remaining(slot) && ends.size() < MOST_KEYS) {
      Long end = loop.now() + length;
      ends.put(slot, end);
      loop.schedule(length, () -> ends.remove(slot, end));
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
