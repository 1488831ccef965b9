package io.corral.impl.codec;

import io.corral.impl.value.Content;
import org.jspecify.annotations.Nullable;

/**
 * Content that is known to give back a value.
 *
 * @param readBack what it gave, if a reader may have that object
 */
record Encoded<V>(Content content, @Nullable V readBack) {}
