package io.corral.impl.cache;

/**
 * What one cache of one node holds and does at one moment.
 *
 * @param localBytes as estimated for {@code localMaxSize}
 */
public record CacheState(
    long localEntries, long localBytes, int flights, int runningLoads, int waitingLoads) {}
