package io.corral.impl.value;

import io.vertx.core.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a codec has made of some bytes.
 *
 * @param shared the completed future that every hit returns, or null if each caller needs an object
 *     of its own
 * @param template gives each caller such an object, or is null if the bytes must be decoded for it
 */
public record Decoded(ValueType type, @Nullable Future<?> shared, @Nullable Supplier<?> template) {}
