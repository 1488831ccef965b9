/**
 * A node's memory budget: who may hold how much of it, and who waits for room. It uses {@code
 * coherence} for its loop.
 */
@NullMarked
package io.corral.impl.memory;

import org.jspecify.annotations.NullMarked;
