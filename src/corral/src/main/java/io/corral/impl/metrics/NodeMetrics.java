package io.corral.impl.metrics;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.changes.Streams;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.config.Use;
import io.corral.impl.memory.Budget;
import io.corral.impl.purge.Purger;
import io.corral.impl.redis.RedisCounts;
import io.corral.impl.redis.RedisEvent;
import io.corral.impl.time.Loop;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** A node's meters, and those of its caches. Make and close it on the loop. */
public final class NodeMetrics {
  private static final long COLLECT_INTERVAL = MILLISECONDS.toNanos(250);

  private final Loop loop;
  private final Budget budget;
  private final Meters meters;
  private final InvalidationMetrics mixedInvalidations;
  private final Map<String, CacheMetrics> caches = new ConcurrentHashMap<>();
  private Loop.Timer timer;

  public NodeMetrics(
      @Nullable MeterRegistry registry,
      Loop loop,
      Coherence coherence,
      Budget budget,
      RedisCounts redis,
      LongAdder undeclared) {
    this.loop = loop;
    this.budget = budget;
    this.meters = new Meters(registry);
    this.mixedInvalidations = new InvalidationMetrics(meters.with("cache", "*"));
    for (RedisEvent event : RedisEvent.values()) {
      meters
          .with("kind", event)
          .counter("corral.redis.errors", "Troubles with Redis", redis.events().of(event)::sum);
    }
    for (RedisCounts.Sent command : RedisCounts.Sent.values()) {
      meters
          .with("command", command)
          .counter(
              "corral.redis.commands", "Commands sent to Redis", redis.commands().of(command)::sum);
    }
    meters.counter(
        "corral.undeclared.invalidations",
        "Invalidations of a cache that no node declares",
        undeclared::sum);
    meters.flag(
        "corral.lease.held",
        "1 while the node may serve what it has cached",
        () -> coherence.view().isLeased(loop.now()));
    meters.flag(
        "corral.lease.riding", "1 while the lease is one from its peers", coherence::isRiding);
    meters.counter(
        "corral.lease.lapses", "Times that the node has lost its lease", coherence::lapses);
    meters.gauge(
        "corral.peers",
        "Other nodes with a lease, at the last sync",
        () -> coherence.roster().others().size());
    meters.gauge(
        "corral.unlogged.invalidations",
        "Scopes that wait for Redis to come back",
        coherence::unlogged);
    meters.gauge(
        "corral.log.records",
        "Records above the horizon, up to logWindow",
        () -> coherence.view().length());
    meters.time(
        "corral.log.horizon.age",
        "Age of the oldest of those records",
        () -> coherence.view().horizonAge(loop.now()));
    watchBudget();
    this.timer = loop.schedule(COLLECT_INTERVAL, this::collect);
  }

  /** Any thread may call this one. */
  public CacheMetrics cache(String name) {
    return caches.computeIfAbsent(
        name, absent -> new CacheMetrics(loop, meters.with("cache", name)));
  }

  public void watch(Streams streams) {
    meters.time(
        "corral.changes.lag",
        "How far behind the slowest change stream may be",
        () -> streams.progress().stream().mapToLong(one -> one.lag(loop.now())).max().orElse(0));
    meters.flag(
        "corral.changes.late",
        "1 while a change stream is more than maxLag behind",
        () -> streams.progress().stream().anyMatch(one -> one.isLate(loop.now())));
  }

  public void addEdge(String name, Purger purger) {
    Meters edge = meters.with("edge", name);
    String calls = "Calls to purge that have ended";
    edge.with("outcome", "purged")
        .counter("corral.edge.purges", calls, purger.counts().purged()::sum);
    edge.with("outcome", "flushed")
        .counter("corral.edge.purges", calls, purger.counts().flushed()::sum);
    edge.with("outcome", "failed")
        .counter("corral.edge.purges", calls, purger.counts().failed()::sum);
    edge.flag(
        "corral.edge.purging", "1 on the node that purges the edge", () -> purger.state().active());
    edge.gauge(
        "corral.edge.purge.backlog",
        "Records that await their first purge",
        () -> purger.state().backlog());
    edge.time(
        "corral.edge.purge.lag", "Age of the oldest of those records", () -> purger.state().lag());
  }

  /** Where to count an invalidation. Names that the node does not declare are never labels. */
  public InvalidationMetrics invalidationsOf(Set<String> named, boolean tags) {
    CacheMetrics only = named.size() == 1 && !tags ? caches.get(named.iterator().next()) : null;
    return only == null ? mixedInvalidations : only.invalidations();
  }

  public void close() {
    timer.cancel();
    meters.close();
  }

  private void watchBudget() {
    meters.gauge("corral.memory.limit.bytes", "The node's maxMemory", budget::limit);
    for (Use use : Use.values()) {
      Meters ofUse = meters.with("use", use);
      ofUse.gauge("corral.memory.bytes", "What is held of maxMemory", () -> budget.used(use));
      ofUse.counter(
          "corral.memory.refusals",
          "Work that was refused for lack of room in maxMemory",
          () -> budget.refusals(use));
    }
  }

  private void collect() {
    timer = loop.schedule(COLLECT_INTERVAL, this::collect);
    // However many caches there are, their hot keys take at most an eighth of the tiers' room.
    long roomForKeys = budget.forTiers() / 8 / Math.max(1, caches.size());
    long bytes = 0;
    for (CacheMetrics cache : caches.values()) {
      bytes += meters.bytesACache() + cache.reads().collect(roomForKeys);
    }
    budget.report(Use.BOOKKEEPING, bytes);
  }
}
