package io.corral.impl.tier;

import io.corral.impl.coherence.Scopes;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The ttl of each cache of a node. A value that was made from other caches' values lives no longer
 * than those would here, even if another node made it under higher ttls. Any thread may call it.
 */
public final class Ttls {
  private final Map<Long, Long> byScope = new ConcurrentHashMap<>();

  void put(String cache, long ttl) {
    byScope.put(Scopes.ofCache(cache), ttl);
  }

  /** The lowest of the caches that these scopes name. */
  long lowestOf(long[] scopes) {
    long lowest = Long.MAX_VALUE;
    for (long scope : scopes) {
      lowest = Math.min(lowest, byScope.getOrDefault(scope, lowest));
    }
    return lowest;
  }
}
