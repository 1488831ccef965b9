/**
 * Connects the core to Vert.x, Redis and the event bus, and implements the public API on it. It may
 * use every other package.
 */
@NullMarked
package io.corral.impl.wiring;

import org.jspecify.annotations.NullMarked;
