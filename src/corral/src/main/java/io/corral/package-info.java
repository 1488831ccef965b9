/**
 * Corral's public API. Start at {@link io.corral.Corral}.
 *
 * <p>Everything under {@code io.corral.impl} is internal and may change in any release.
 */
@NullMarked
package io.corral;

import org.jspecify.annotations.NullMarked;
