/**
 * What makes Corral fresh: scopes, floors, the log follower, leases and invalidation.
 *
 * <p>It reaches time through {@link io.corral.impl.time.Loop}, Redis through {@link
 * io.corral.impl.coherence.Log} and other nodes through {@link io.corral.impl.coherence.Peers}, and
 * uses no other part of the protocol. Only {@link io.corral.impl.coherence.View} and {@link
 * io.corral.impl.coherence.RedisClock} may be relied on off the loop; gauges read a few counts,
 * which may be old. Rule numbers are those of {@code docs/design.md}.
 */
@NullMarked
package io.corral.impl.coherence;

import org.jspecify.annotations.NullMarked;
