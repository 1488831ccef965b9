package io.corral.impl.coherence;

/**
 * Redis's time as this node estimates it. Lifetimes are kept in it, so that a value ends at the
 * same moment on every node, whatever their wall clocks say.
 */
public final class RedisClock {
  private volatile long offset;

  public long toRedis(long localTime) {
    return localTime + offset;
  }

  public long toLocal(long redisTime) {
    return redisTime - offset;
  }

  /**
   * Takes a reading that Redis made between two local times. The estimate moves only as far as the
   * reading proves it wrong, so a slow reply does not spoil what a quick one has shown.
   */
  public void observe(long redisTime, long askedAt, long answeredAt) {
    offset = Math.max(redisTime - answeredAt, Math.min(offset, redisTime - askedAt));
  }
}
