package io.corral.impl.coherence;

import org.jspecify.annotations.Nullable;

/**
 * How a node stands with Redis, for an operator. Times are in nanoseconds, as of its last sync.
 *
 * @param reached the epoch on the server that it reaches, which it may not have entered
 * @param serverIsKnown whether that server tells its scripts who it is
 * @param admittedIn how long, at most, its invalidations must still wait for unknown riders
 * @param ride how much longer it could go on without Redis
 * @param noRide why it could not, or null
 */
public record Outlook(
    long reached, boolean serverIsKnown, long admittedIn, long ride, @Nullable String noRide) {}
