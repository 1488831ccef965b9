package io.corral;

import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A value, and what the cache knew of it when it answered.
 *
 * @param value null when the origin has none
 * @param source where the read found it
 * @param age the time since its loader returned
 * @param remainingTtl the time until it expires, on every node; zero if it was not stored, and
 *     negative once it has
 * @param stale whether a stale window served it, or a value that it was made from
 * @param tags those that its loader gave
 * @param <V> the type of the value
 */
public record Entry<V>(
    @Nullable V value,
    Source source,
    Duration age,
    Duration remainingTtl,
    boolean stale,
    Set<String> tags) {}
