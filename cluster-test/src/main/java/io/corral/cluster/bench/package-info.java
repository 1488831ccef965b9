/** What {@code scripts/bench} runs. It uses Corral's public Java API. */
@NullMarked
package io.corral.cluster.bench;

import org.jspecify.annotations.NullMarked;
