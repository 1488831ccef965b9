package io.corral.impl.read;

import io.corral.Mode;

/**
 * What one cache of one node holds and does at one moment.
 *
 * @param localBytes as estimated for {@code localMaxSize}
 * @param localLimit the cache's share of the budget just now, up to {@code localMaxSize}
 */
public record CacheState(
    Mode mode,
    long localEntries,
    long localBytes,
    long localLimit,
    int flights,
    int runningLoads,
    int waitingLoads) {
  public static final CacheState EMPTY = new CacheState(Mode.NORMAL, 0, 0, 0, 0, 0, 0);
}
