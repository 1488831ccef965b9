/** Redis as users run it, on links that can be cut. It knows nothing of Corral. */
@NullMarked
package io.corral.cluster.redis;

import org.jspecify.annotations.NullMarked;
