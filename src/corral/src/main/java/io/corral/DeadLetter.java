package io.corral;

import io.vertx.core.buffer.Buffer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A write that the origin has rejected for good.
 *
 * @param id the one that the writer was given
 * @param value the encoded value, or null for a removal
 * @param cursor to list the letters after this one
 */
public record DeadLetter(
    String id,
    String key,
    @Nullable Buffer value,
    String reason,
    Instant rejectedAt,
    String cursor) {}
