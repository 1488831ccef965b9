package io.corral.impl.cache;

import io.corral.Mode;

/**
 * What one cache of one node holds and does at one moment.
 *
 * @param localBytes as estimated for {@code localMaxSize}
 */
public record CacheState(
    Mode mode,
    long localEntries,
    long localBytes,
    int flights,
    int runningLoads,
    int waitingLoads) {}
