package io.corral.impl.cache;

import io.corral.CacheOptions;
import io.corral.Consistency;
import io.corral.CorralCache;
import io.corral.impl.coherence.Loop;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.View;
import io.corral.impl.flight.CacheKey;
import io.corral.impl.flight.LoadLimiter;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The way into one cache. {@link #hit}, {@link #read} and {@link #warm} may be called from any
 * thread, the rest on the loop.
 */
public final class ReadPath {
  private final Loop loop;
  private final boolean strict;
  private final Counters<CacheEvent> counters;
  private final Tiers tiers;
  private final Rounds rounds;
  private final Warming warming;
  private final Function<String, CacheKey> keys;
  private final Function<CacheKey, Draft> drafts;
  private final Inspector inspector;

  /** Makes the cache. The loop starts it, ahead of any read that follows. */
  public ReadPath(
      String name,
      CacheOptions options,
      Protocol protocol,
      Backlog backlog,
      Counters<CacheEvent> counters,
      LoadMeters meters) {
    this.counters = counters;
    this.loop = protocol.loop();
    this.strict = options.getConsistency() == Consistency.STRICT;
    this.tiers = new Tiers(name, options, protocol, counters);
    this.rounds = new Rounds(name, options, protocol, tiers, backlog, counters, meters);
    this.keys = key -> new CacheKey(name, options.getVersion(), key);
    this.drafts = key -> new Draft(key, protocol, tiers);
    this.inspector = new Inspector(protocol, tiers, rounds, backlog);
    this.warming = new Warming(name, options, loop, tiers, rounds);
    loop.execute(tiers::start);
  }

  /** Returns the local copy if it may answer a read that starts now. No lock, no allocation. */
  public @Nullable Copy hit(@Nullable String key, long now) {
    Copy copy = key == null ? null : tiers.find(key, now);
    return copy == null || copy.needsAttention(now, loop) ? null : copy;
  }

  /** The same for a read whose loader cannot refresh in the background, and so never draws that. */
  public @Nullable Copy hitWithoutRefresh(@Nullable String key, long now) {
    Copy copy = key == null ? null : tiers.find(key, now);
    return copy != null && copy.isUnexpired(now) ? copy : null;
  }

  /**
   * Like {@link #hit}, except that a nested read gets none that may have done without the lease.
   */
  public @Nullable Copy hit(@Nullable String key, Query query, long now) {
    return strict || query.parent() == null ? hit(key, now) : null;
  }

  /** Whether a cache outside Corral may be given the copy to keep. Any thread may ask. */
  public boolean mayShare(Copy copy, long now) {
    View view = tiers.view();
    return tiers.servesHits()
        && view.isLeased(now)
        && copy.isUnexpired(now)
        // No purge would name it.
        && !copy.carries(Scopes.ANY_RECORD)
        && copy.isOf(view)
        && copy.isCurrent(view.pos());
  }

  /** Answers reads that {@link #hit} did not. Those that need a batch loader share one call. */
  public void read(Query query, Map<String, Promise<Answer>> callers) {
    if (!loop.execute(() -> rounds.admit(query, callers))) {
      callers.values().forEach(caller -> caller.fail(Rounds.closedFailure()));
    }
  }

  /** See {@link CorralCache#warm}. */
  public void warm(Origin origin, List<String> keys, Promise<Void> caller) {
    if (!loop.execute(() -> warming.add(origin, keys, caller))) {
      caller.fail(Rounds.closedFailure());
    }
  }

  /** A write of the key is about to begin. */
  public Draft draft(String key) {
    return drafts.apply(keys.apply(key));
  }

  /** There are other caches that its loaders could read. Any thread may call this. */
  public void mayNest() {
    tiers.nesting().suspect();
  }

  /** Has the local tier let go of the objects of a {@link ValueType}. Any thread may call this. */
  public void retire(ValueType type) {
    type.retire();
    loop.execute(tiers::sweep);
  }

  /** Looks at a key, and loads nothing. */
  public Future<Inspection> inspect(String key) {
    return inspector.inspect(keys.apply(key));
  }

  public Weights weights() {
    return tiers.weights();
  }

  public Counters<CacheEvent> counters() {
    return counters;
  }

  /** What the cache holds and does at this moment. Off the loop, the counts may be a little old. */
  public CacheState state() {
    if (!tiers.isStarted()) {
      return CacheState.EMPTY;
    }
    LocalTier local = tiers.local();
    LoadLimiter limiter = rounds.limiter();
    return new CacheState(
        tiers.mode(),
        local.count(),
        local.bytes(),
        rounds.flights(),
        limiter.running(),
        limiter.waiting());
  }

  /** Whether no caller is waiting. */
  public boolean isIdle() {
    return rounds.isIdle();
  }

  /** Fails the reads that are waiting, and all later ones. */
  public void close() {
    tiers.stop();
    rounds.close();
  }
}
