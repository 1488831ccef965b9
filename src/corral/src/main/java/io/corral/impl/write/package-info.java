/**
 * The write path, and write-behind's queue and its draining. It uses {@code cache}, {@code flight}
 * and {@code coherence}, and reaches Redis and the origin through interfaces of its own.
 */
@NullMarked
package io.corral.impl.write;

import org.jspecify.annotations.NullMarked;
