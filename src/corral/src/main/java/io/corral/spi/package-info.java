/**
 * What Corral's other modules are built on, and a module of your own can be: a source of
 * invalidations, or a server for other programs. An application that only caches needs none of it.
 * Corral implements these interfaces, and may add methods to them.
 */
@NullMarked
package io.corral.spi;

import org.jspecify.annotations.NullMarked;
