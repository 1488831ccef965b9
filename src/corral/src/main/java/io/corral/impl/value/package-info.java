/**
 * A value in each of its forms: encoded, stored, and as a local copy. It uses {@code coherence}.
 */
@NullMarked
package io.corral.impl.value;

import org.jspecify.annotations.NullMarked;
