/** Faults on real processes under traffic, and the program behind {@code scripts/chaos}. */
@NullMarked
package io.corral.cluster.chaos;

import org.jspecify.annotations.NullMarked;
