/** The entry point of {@code scripts/bench}. The measurements below it use only the public API. */
@NullMarked
package io.corral.cluster.bench;

import org.jspecify.annotations.NullMarked;
