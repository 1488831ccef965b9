package io.corral.impl.flight;

import java.util.List;

/** To the leader of the last key: the load of each of these keys is waiting for the next. */
public record Probe(List<CacheKey> path) {}
