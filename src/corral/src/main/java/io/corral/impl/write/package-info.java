/**
 * The write path, and write-behind's queue and its draining. It reaches Redis and the origin
 * through interfaces of its own.
 */
@NullMarked
package io.corral.impl.write;

import org.jspecify.annotations.NullMarked;
