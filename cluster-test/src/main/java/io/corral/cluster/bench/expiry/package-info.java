/** {@code scripts/stampede}: the load on the origin when a filled cache expires. */
@NullMarked
package io.corral.cluster.bench.expiry;

import org.jspecify.annotations.NullMarked;
