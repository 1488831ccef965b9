package io.corral.impl.core;

import io.corral.impl.read.Reader;
import io.corral.impl.tier.Tiers;
import io.corral.impl.write.WritePath;

/** One cache of a {@link NodeCore}. */
public record CacheCore(Tiers tiers, Reader reader, WritePath writes) {
  /** Whether no call is under way. On the loop. */
  public boolean isIdle() {
    return reader.isIdle() && writes.isIdle();
  }

  /** Fails the reads that are waiting, and all later calls. On the loop. */
  public void close() {
    writes.close();
    tiers.stop();
    reader.close();
  }
}
