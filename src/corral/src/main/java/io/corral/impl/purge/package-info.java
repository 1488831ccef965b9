/**
 * Carries the log's records out to the edges. It uses {@code coherence}, and reaches Redis and the
 * edges through interfaces of its own.
 */
@NullMarked
package io.corral.impl.purge;

import org.jspecify.annotations.NullMarked;
