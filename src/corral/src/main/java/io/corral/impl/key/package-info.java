/**
 * Turns typed keys into their texts, and back. It refuses with an {@link IllegalArgumentException},
 * and uses nothing else of Corral.
 */
@NullMarked
package io.corral.impl.key;

import org.jspecify.annotations.NullMarked;
