package io.corral.impl.tier;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.config.Sizes;
import io.corral.impl.time.Loop;

/** Compressing takes the loop about 2 ms a megabyte, so a burst must not all be compressed. */
public final class CompressionAllowance {
  private static final long PERIOD = MILLISECONDS.toNanos(100);
  private static final long BYTES_A_PERIOD = 32 * Sizes.MB;

  private final Loop loop;
  private final long allowed;
  private long periodEnd;
  private long taken;

  /** Without Redis, no entry goes anywhere, and nothing is allowed. */
  public CompressionAllowance(Loop loop, EntryStore store) {
    this.loop = loop;
    this.allowed = store == EntryStore.NONE ? 0 : BYTES_A_PERIOD;
  }

  /** Whether the loop can afford a value of this size now. If so, that is counted. */
  boolean tryTake(int size) {
    if (loop.now() >= periodEnd) {
      periodEnd = loop.now() + PERIOD;
      taken = 0;
    }
    boolean affordable = taken + size <= allowed;
    taken += affordable ? size : 0;
    return affordable;
  }
}
