/**
 * What {@code scripts/bench} runs, and the three JVMs that it measures on. It uses only the public
 * API.
 */
@NullMarked
package io.corral.cluster.bench;

import org.jspecify.annotations.NullMarked;
