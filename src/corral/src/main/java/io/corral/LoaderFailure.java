package io.corral;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a loader failed with, as text. It is the same for callers on every node.
 *
 * @param className that of the loader's exception, as {@link Class#getName} gives it
 * @param message its first 400 characters, with control characters escaped
 * @param code that of a {@link LoadException} or a {@link CorralException}, or else null
 */
public record LoaderFailure(String className, String message, @Nullable String code)
    implements Serializable {}
