/**
 * Faults on real processes under traffic, and the program behind {@code scripts/chaos}.
 *
 * <p>Every link runs through a TCP proxy on loopback. It needs Linux, whose monotonic clock is the
 * same for all processes.
 */
@NullMarked
package io.corral.cluster.chaos;

import org.jspecify.annotations.NullMarked;
