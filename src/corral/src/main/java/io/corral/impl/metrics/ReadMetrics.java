package io.corral.impl.metrics;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.Source;
import io.corral.impl.audit.Auditor;
import io.corral.impl.event.CallWatch;
import io.corral.impl.event.Counters;
import io.corral.impl.event.Operation;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Copy;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Measures one cache's reads. Counts are exact. The times of local hits, and the hot keys, come
 * from samples. Any thread may report a read.
 */
public final class ReadMetrics {
  private static final int HOT = 10;
  private static final long RANKING_INTERVAL = SECONDS.toNanos(1);

  private final Loop loop;
  private final Map<Operation, Counters<Outcome>> counts = new EnumMap<>(Operation.class);
  private final HitCount localGets = new HitCount();
  private final LongAdder nearExpiry = new LongAdder();
  private final LongAdder hotMisses = new LongAdder();
  private final Map<Outcome, LongConsumer> latencies = new EnumMap<>(Outcome.class);
  private final Map<Outcome, LongConsumer> ages = new EnumMap<>(Outcome.class);
  private final Sampler localHits = new Sampler();
  private final Sampler redisHits = new Sampler();
  private final Sampler misses = new Sampler();
  private final HotKeys hotKeys;
  private final CallWatch loads;

  /** Only a registry can show that count, and it takes a ranking each second. */
  private final boolean countsHotMisses;

  private volatile Set<String> hottest = Set.of();
  private volatile @Nullable Auditor auditor;
  private long rankAt;

  ReadMetrics(Loop loop, Meters meters, CallWatch loads) {
    this.loads = loads;
    this.loop = loop;
    this.countsHotMisses = meters.hasRegistry();
    this.hotKeys = new HotKeys(loop.now());
    for (Operation operation : Operation.values()) {
      counts.put(operation, new Counters<>(Outcome.class));
      addLookups(operation, meters.with("operation", operation));
    }

    for (Outcome outcome : Outcome.values()) {
      Meters from = meters.with("source", outcome);
      latencies.put(
          outcome,
          from.histogram(
              "corral.read.duration",
              "Time to answer a read; local hits are sampled",
              Meters.LATENCIES));
      if (outcome != Outcome.FAILED) {
        ages.put(
            outcome,
            from.histogram(
                "corral.value.age",
                "Age of values when served; local hits are sampled",
                Meters.AGES));
      }
    }
    for (Source source : Source.values()) {
      Outcome outcome = Outcome.valueOf(source.name());
      meters
          .with("source", source)
          .counter(
              "corral.gets",
              "Reads answered",
              () -> count(outcome) + (source == Source.LOCAL ? count(Outcome.FALLBACK) : 0));
    }
    meters.counter("corral.failed.gets", "Reads that failed", () -> count(Outcome.FAILED));
    meters.counter(
        "corral.near.expiry.hits", "Hits in the last tenth of a value's lifetime", nearExpiry::sum);
    meters.counter(
        "corral.hot.key.misses", "Misses of the keys that this node reads most", hotMisses::sum);
  }

  /** A {@code get} that began at {@code now} has found a fresh local copy. Allocates nothing. */
  void onLocalGet(String key, Copy copy, long now) {
    onLocalHit(key, copy, now, localGets.increment());
  }

  void onAnswer(Operation operation, String key, Answer answer, long begunAt) {
    Outcome outcome = Outcome.of(answer);
    Copy copy = answer.copy();
    adder(operation, outcome).increment();
    if (outcome == Outcome.LOCAL) {
      onLocalHit(key, copy, begunAt, ThreadLocalRandom.current().nextLong());
      return;
    }
    long now = loop.now();
    record(outcome, now - begunAt, copy.age(now));
    if (outcome.isHit()) {
      countIfNearExpiry(copy, now);
      sample(redisHits, key, copy.size());
    } else {
      onMiss(key, copy.size());
    }
  }

  void onFailure(Operation operation, String key, long begunAt, Throwable failure) {
    adder(operation, Outcome.FAILED).increment();
    requireNonNull(latencies.get(Outcome.FAILED)).accept(loop.now() - begunAt);
    onMiss(key, 0);
    // A read may fail with no load begun, as when the node has no loader.
    loads.onFailure(failure);
  }

  /** On the loop. */
  void onLoaded(String key, boolean refresh) {
    hotKeys.addLoad(key, refresh);
  }

  /** From now on, this is told the sampled keys. */
  public void setAuditor(@Nullable Auditor auditor) {
    this.auditor = auditor;
  }

  /** How many reads have ended so. */
  public long count(Outcome outcome) {
    return counts.keySet().stream().mapToLong(operation -> sum(operation, outcome)).sum();
  }

  /** This node's leading keys. On the loop. */
  public List<HotKey> hotKeys() {
    collect();
    return hotKeys.leaders();
  }

  /**
   * Takes in the samples, and returns about how many bytes they and the hot keys hold. On the loop.
   */
  long collect(long roomForKeys) {
    hotKeys.limitTo(roomForKeys);
    collect();
    Auditor audit = auditor;
    long served = audit == null ? 0 : audit.bytes();
    return served + hotKeys.bytes() + localHits.bytes() + redisHits.bytes() + misses.bytes();
  }

  private void collect() {
    long now = loop.now();
    localGets.freeCells();
    hotKeys.advance(now);
    localHits.drain(
        (key, size, weight, age, latency) -> {
          hotKeys.add(key, weight, 0, size);
          record(Outcome.LOCAL, latency, age);
          offerToAudit(key, /* hit= */ true);
        });
    redisHits.drain(
        (key, size, weight, age, latency) -> {
          hotKeys.add(key, weight, 0, size);
          offerToAudit(key, /* hit= */ true);
        });
    misses.drain(
        (key, size, weight, age, latency) -> {
          hotKeys.add(key, weight, weight, size);
          offerToAudit(key, /* hit= */ false);
        });
    if (countsHotMisses && now >= rankAt && hotKeys.takeChange()) {
      rankAt = now + RANKING_INTERVAL;
      hottest = hotKeys.mostRead(HOT);
    }
  }

  private void offerToAudit(String key, boolean hit) {
    Auditor audit = auditor;
    if (audit != null) {
      audit.onServed(key, hit);
    }
  }

  private void onLocalHit(String key, Copy copy, long begunAt, long ticket) {
    countIfNearExpiry(copy, begunAt);
    int weight = localHits.draw(ticket);
    if (weight > 0) {
      long now = loop.now();
      localHits.add(key, copy.size(), weight, copy.age(now), now - begunAt);
    }
  }

  private void onMiss(String key, int size) {
    if (hottest.contains(key)) {
      hotMisses.increment();
    }
    sample(misses, key, size);
  }

  private void countIfNearExpiry(Copy copy, long now) {
    if (copy.isNearExpiry(now)) {
      nearExpiry.increment();
    }
  }

  private static void sample(Sampler sampler, String key, int size) {
    int weight = sampler.draw(ThreadLocalRandom.current().nextLong());
    if (weight > 0) {
      sampler.add(key, size, weight, 0, 0);
    }
  }

  private void record(Outcome outcome, long latency, long age) {
    requireNonNull(latencies.get(outcome)).accept(latency);
    requireNonNull(ages.get(outcome)).accept(age);
  }

  private void addLookups(Operation operation, Meters meters) {
    LongSupplier local = () -> sum(operation, Outcome.LOCAL);
    LongSupplier redis = () -> sum(operation, Outcome.REDIS);
    LongSupplier neither =
        () ->
            Arrays.stream(Outcome.values())
                .filter(outcome -> !outcome.isHit())
                .mapToLong(outcome -> sum(operation, outcome))
                .sum();
    addLookups(meters.with("tier", "local"), local, () -> redis.getAsLong() + neither.getAsLong());
    addLookups(meters.with("tier", "redis"), redis, neither);
  }

  private static void addLookups(Meters tier, LongSupplier hits, LongSupplier misses) {
    String description = "Reads that a tier answered, or passed on";
    tier.with("result", "hit").counter("corral.lookups", description, hits);
    tier.with("result", "miss").counter("corral.lookups", description, misses);
  }

  private long sum(Operation operation, Outcome outcome) {
    boolean quickest = operation == Operation.GET && outcome == Outcome.LOCAL;
    return adder(operation, outcome).sum() + (quickest ? localGets.sum() : 0);
  }

  private LongAdder adder(Operation operation, Outcome outcome) {
    return requireNonNull(counts.get(operation)).of(outcome);
  }
}
