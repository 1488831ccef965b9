/**
 * {@code scripts/bench overload}: a node and an application, each with a heap of 256 MB, under more
 * than they can take. {@code Overload} runs the phases, and {@code Row} lists the loads.
 */
@NullMarked
package io.corral.cluster.bench.overload;

import org.jspecify.annotations.NullMarked;
