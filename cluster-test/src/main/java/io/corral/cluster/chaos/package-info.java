/**
 * Faults on real processes under traffic, and the program behind {@code scripts/chaos}.
 *
 * <p>Every link runs through a TCP proxy on loopback. It needs Linux, whose monotonic clock is the
 * same for all processes.
 *
 * <p>The nodes set no option but their namespace, their Redis and, on the bus, their {@code
 * cluster}. They have six caches: one with a loader, one each with write-through and write-behind,
 * one behind an outbox in a real PostgreSQL, and two behind its change stream.
 */
@NullMarked
package io.corral.cluster.chaos;

import org.jspecify.annotations.NullMarked;
