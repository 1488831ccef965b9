package io.corral.impl.metrics;

import io.corral.impl.cache.CacheEvent;
import io.corral.impl.cache.Counters;
import io.corral.impl.redis.RedisEvent;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A node's meters. Each reads a counter that the node keeps anyway, so a hit costs the same
 * whatever the registry.
 */
public final class NodeMetrics {
  private record Family(String name, String description) {}

  private static final Family GETS = new Family("corral.gets", "Reads answered");
  private static final Family LOADS = new Family("corral.loads", "Loader calls that have ended");
  private static final Family PREVENTED =
      new Family("corral.prevented.stampede", "Reads that waited for another read's load");
  private static final Family ABANDONED =
      new Family("corral.abandoned.loads", "Loads that lost their permit without having ended");
  private static final Family UNSTORED =
      new Family("corral.unstored.values", "Values that were returned but not stored");
  private static final Family UNREADABLE =
      new Family("corral.unreadable.entries", "Stored values that were treated as misses");
  private static final Family WRITES = new Family("corral.writes", "Writes that have ended");
  private static final Family DELIVERIES =
      new Family("corral.deliveries", "Queued writes that the origin has answered");
  private static final Family DELIVERY_FAILURES =
      new Family("corral.delivery.failures", "Batches of queued writes that will be tried again");
  private static final Family REDIS = new Family("corral.redis.errors", "Troubles with Redis");
  private static final Family UNDECLARED =
      new Family(
          "corral.undeclared.invalidations", "Invalidations of a cache that no node declares");

  private final @Nullable MeterRegistry registry;
  private final List<Meter> meters = new ArrayList<>();

  public NodeMetrics(@Nullable MeterRegistry registry) {
    this.registry = registry;
  }

  public void addNode(Counters<RedisEvent> redis, LongAdder undeclared) {
    for (RedisEvent event : RedisEvent.values()) {
      add(REDIS, redis.of(event), "kind", event.name().toLowerCase(Locale.ROOT));
    }
    add(UNDECLARED, undeclared);
  }

  /** Returns the counters that the meters of a new cache read. */
  public Counters<CacheEvent> addCache(String cache) {
    Counters<CacheEvent> counters = new Counters<>(CacheEvent.class);
    for (CacheEvent event : CacheEvent.values()) {
      LongAdder count = counters.of(event);
      switch (event) {
        case GET_LOCAL -> add(GETS, count, "cache", cache, "source", "local");
        case GET_REDIS -> add(GETS, count, "cache", cache, "source", "redis");
        case GET_PEER -> add(GETS, count, "cache", cache, "source", "peer");
        case GET_ORIGIN -> add(GETS, count, "cache", cache, "source", "origin");
        case LOAD_FOUND -> add(LOADS, count, "cache", cache, "outcome", "found");
        case LOAD_ABSENT -> add(LOADS, count, "cache", cache, "outcome", "absent");
        case LOAD_FAILED -> add(LOADS, count, "cache", cache, "outcome", "failed");
        case LOAD_TIMED_OUT -> add(LOADS, count, "cache", cache, "outcome", "timeout");
        case LOAD_ABANDONED -> add(ABANDONED, count, "cache", cache);
        case PREVENTED_STAMPEDE -> add(PREVENTED, count, "cache", cache);
        case VALUE_TOO_LARGE -> add(UNSTORED, count, "cache", cache, "reason", "too_large");
        case TOO_MANY_TAGS -> add(UNSTORED, count, "cache", cache, "reason", "too_many_tags");
        case WRITE_CONFIRMED -> add(WRITES, count, "cache", cache, "outcome", "confirmed");
        case WRITE_UNCONFIRMED -> add(WRITES, count, "cache", cache, "outcome", "unconfirmed");
        case WRITE_FAILED -> add(WRITES, count, "cache", cache, "outcome", "failed");
        case WRITE_REFUSED -> add(WRITES, count, "cache", cache, "outcome", "refused");
        case DELIVERED -> add(DELIVERIES, count, "cache", cache, "outcome", "written");
        case DELIVERY_REJECTED -> add(DELIVERIES, count, "cache", cache, "outcome", "rejected");
        case DELIVERY_FAILED -> add(DELIVERY_FAILURES, count, "cache", cache);
        case CORRUPT_ENTRY -> add(UNREADABLE, count, "cache", cache, "reason", "corrupt");
        case UNDECODABLE_VALUE -> add(UNREADABLE, count, "cache", cache, "reason", "undecodable");
      }
    }
    return counters;
  }

  /** Removes the meters, or those of a node that starts later would not be registered. */
  public synchronized void close() {
    if (registry != null) {
      meters.forEach(registry::remove);
    }
    meters.clear();
  }

  private synchronized void add(Family family, LongAdder count, String... labels) {
    if (registry != null) {
      meters.add(
          FunctionCounter.builder(family.name, count, LongAdder::sum)
              .description(family.description)
              .tags(labels)
              .register(registry));
    }
  }
}
