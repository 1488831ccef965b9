/** Runs the contenders in turn, each in JVMs of its own, and reports what they did. */
@NullMarked
package io.corral.cluster.bench.compare;

import org.jspecify.annotations.NullMarked;
