/**
 * What makes Corral load once: flights, the election and the load limiter. None of it is needed for
 * freshness; it only saves the origin work. It uses {@code coherence}, and runs on the loop.
 */
@NullMarked
package io.corral.impl.flight;

import org.jspecify.annotations.NullMarked;
