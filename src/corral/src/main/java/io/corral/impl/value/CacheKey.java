package io.corral.impl.value;

import io.corral.impl.coherence.Scopes;

/** A key in one version of one cache: what is loaded once, and what has one entry in Redis. */
public record CacheKey(String cache, int version, String key) {

  /** Stands for the key in an election. A collision costs one wasted request. */
  public long slot() {
    return Scopes.ofKey(cache, key) + version;
  }
}
