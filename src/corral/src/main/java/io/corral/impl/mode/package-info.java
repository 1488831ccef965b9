/** The off switch. It uses {@code coherence}. */
@NullMarked
package io.corral.impl.mode;

import org.jspecify.annotations.NullMarked;
