package io.corral.impl.read;

import io.corral.impl.coherence.Stamp;

/**
 * When a load began to look at the truth.
 *
 * @param arrivals how many reads had arrived by then
 */
record Moment(Stamp stamp, long arrivals) {}
