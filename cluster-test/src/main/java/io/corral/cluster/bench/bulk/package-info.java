/** {@code scripts/bench bulk}: one very large invalidation. */
@NullMarked
package io.corral.cluster.bench.bulk;

import org.jspecify.annotations.NullMarked;
