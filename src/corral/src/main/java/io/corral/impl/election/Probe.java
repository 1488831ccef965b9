package io.corral.impl.election;

import io.corral.impl.value.CacheKey;
import java.util.List;

/**
 * To the leader of some keys: the load of each key of the path is waiting for the one after it, and
 * the last for all of {@code next}.
 */
public record Probe(List<CacheKey> path, List<CacheKey> next) {}
