/**
 * The parts of {@code scripts/bench} that show how Corral grows: with threads, writes, entries,
 * nodes and time. It uses only the public API.
 *
 * <p>A wrong answer ends the run.
 */
@NullMarked
package io.corral.cluster.bench.scale;

import org.jspecify.annotations.NullMarked;
