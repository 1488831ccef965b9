/**
 * Reads and checks what users write: options, units, limits and URLs. Its errors name the thing,
 * the value and the way out. It uses only the public API's errors and modes.
 */
@NullMarked
package io.corral.impl.config;

import org.jspecify.annotations.NullMarked;
