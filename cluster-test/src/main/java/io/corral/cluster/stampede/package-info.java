/** What {@code scripts/stampede} runs. It uses Corral's public Java API. */
@NullMarked
package io.corral.cluster.stampede;

import org.jspecify.annotations.NullMarked;
