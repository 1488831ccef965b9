/** Starts, signals and ends real processes on loopback. It knows nothing of Corral. */
@NullMarked
package io.corral.cluster.process;

import org.jspecify.annotations.NullMarked;
