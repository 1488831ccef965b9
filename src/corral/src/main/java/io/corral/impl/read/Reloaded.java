package io.corral.impl.read;

import io.corral.impl.value.Content;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Reloader} has found for a copy.
 *
 * @param content null when the origin has no such value
 * @param fromSameParts whether its nested reads, if any, got the loads that the copy was made from
 */
public record Reloaded(@Nullable Content content, boolean fromSameParts) {}
