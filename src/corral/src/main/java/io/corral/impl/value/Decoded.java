package io.corral.impl.value;

import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * What a codec has made of some bytes.
 *
 * @param shared the completed future that every hit returns, or null if each caller needs an object
 *     of its own
 */
public record Decoded(ValueType type, @Nullable Future<?> shared) {}
