package io.corral.impl.metrics;

import io.corral.impl.time.Loop;

/** Metrics with no registry, for the simulation. */
public final class UnreadMetrics {
  private UnreadMetrics() {}

  public static CacheMetrics ofACache(Loop loop) {
    return new CacheMetrics(loop, new Meters(null));
  }
}
