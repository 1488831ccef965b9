package io.corral.impl.cache;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Consistency;
import io.corral.Mode;
import io.corral.impl.coherence.Archive;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.coherence.View;
import io.corral.impl.flight.CacheKey;
import io.vertx.core.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The places where one cache's values are, and the rules for what may enter and leave them. */
final class Tiers implements Coherence.Copies {
  private final String cache;
  private final CacheOptions options;
  private final Protocol protocol;
  private final SharedTier shared;
  private final Nesting nesting;
  private final SwitchBacks switchBacks;
  private final Lifetimes lifetimes;
  private final Staleness staleness;
  private final Sweeper sweeper;

  private final Weights weights = new Weights();
  private final Runnable onEvicted;
  private volatile Mode mode = Mode.NORMAL;
  private boolean gone;

  /** Made with the first copy. */
  private Traits.@Nullable Pool traits;

  /** Null until the loop has started this cache. */
  private volatile @Nullable LocalTier local;

  /**
   * The local tier, unless it is bypassed, or only the loop can tell which copies may be served.
   */
  private volatile @Nullable LocalTier forHits;

  Tiers(String cache, CacheOptions options, Protocol protocol, Counters<CacheEvent> counters) {
    this.cache = cache;
    this.options = options;
    this.protocol = protocol;
    this.onEvicted = () -> counters.increment(CacheEvent.EVICTED);
    this.shared = new SharedTier(protocol.loop(), protocol.store(), counters);
    this.nesting = new Nesting(cache, protocol.coherence());
    this.switchBacks = protocol.modes().switchBacks();
    protocol.ttls().put(cache, options.getTtl().toNanos());
    this.lifetimes = new Lifetimes(options, protocol, nesting, counters);
    this.staleness = new Staleness(options, protocol.loop());
    this.sweeper = new Sweeper(protocol.loop(), this::local, this::isOfUse);
  }

  void start() {
    protocol.peers().add(cache, this);
    protocol.modes().watch(cache, this::onMode);
    protocol.coherence().watch(this);
    sweeper.start();
  }

  void stop() {
    sweeper.stop();
    protocol.peers().remove(cache, this);
    protocol.coherence().unwatch(this);
    onLeft();
  }

  @Override
  public void onReset(View view) {
    boolean strict = options.getConsistency() == Consistency.STRICT;
    local =
        new LocalTier(
            view, options.getLocalMaxSize(), weights, strict, protocol.housekeeping(), onEvicted);
    onMode(mode);
  }

  @Override
  public void onLeft() {
    gone = true;
    local =
        new LocalTier(
            view(), 0, weights, /* needsLease= */ true, protocol.housekeeping(), () -> {});
    onMode(mode);
  }

  @Override
  public void onDrop(long[] scopes) {
    sweeper.drop(scopes);
  }

  void sweep() {
    sweeper.drop(new long[0]);
  }

  private void onMode(Mode now) {
    mode = now;
    forHits = gone || mode == Mode.BYPASS || switchBacks.anyOwed() ? null : local;
  }

  /** The key's local copy, if no record covers it and the node may serve it. Any thread may ask. */
  @Nullable Copy find(String key, long now) {
    LocalTier tier = forHits;
    return tier == null ? null : tier.find(key, now);
  }

  /** Whether a copy that no record covers may be served. Any thread may ask. */
  boolean servesHits() {
    return forHits != null;
  }

  LocalTier local() {
    return requireNonNull(local);
  }

  boolean isStarted() {
    return local != null;
  }

  Weights weights() {
    return weights;
  }

  Lifetimes lifetimes() {
    return lifetimes;
  }

  Nesting nesting() {
    return nesting;
  }

  Staleness staleness() {
    return staleness;
  }

  Mode mode() {
    return mode;
  }

  View view() {
    return protocol.coherence().view();
  }

  boolean isLeased() {
    return view().isLeased(protocol.loop().now());
  }

  /** Whether valid values may answer the read now. A nested read always needs the lease. */
  boolean mayServe(Read read) {
    return isLeased() || (!local().needsLease() && read.query().parent() == null);
  }

  /** Rule 3. A copy that is valid may still be stale. */
  boolean isValid(Copy copy) {
    return copy.isValid(view()) && !precedesOwedInvalidation(copy);
  }

  /** Rules 8 and 17: whether it may be from before an invalidation that is not yet in the log. */
  private boolean precedesOwedInvalidation(Copy copy) {
    Coherence coherence = protocol.coherence();
    return switchBacks.covers(copy)
        || (coherence.unlogged() > 0 && coherence.owesInvalidation(copy.scopes(), copy.begunAt()));
  }

  /** Whether it is valid, and not softly invalidated either. */
  boolean isCurrent(Copy copy) {
    return copy.isOf(view()) && copy.isCurrent(view().pos()) && !precedesOwedInvalidation(copy);
  }

  /** Goes on with Redis's value as a copy, valid or not, or with null. */
  <T> Future<T> readShared(CacheKey key, Function<@Nullable Copy, Future<T>> then) {
    Archive archive = protocol.coherence().archive();
    return shared.read(
        key,
        stored ->
            stored == null || !archive.mayRaise(stored.stamp())
                ? then.apply(stored == null ? null : copyOf(key, stored))
                : archive
                    .raise(stored.stamp(), stored.scopes(key))
                    .compose(stamp -> then.apply(copyOf(key, stored.at(stamp)))));
  }

  /** Whether a peer may hold a value that a look at Redis, begun at that time, did not find. */
  boolean peersMayHaveMore(long lookedAt) {
    long ttl = options.getTtl().toNanos();
    return shared.hasFailedSince(lookedAt)
        || protocol.coherence().hasDoneWithoutRedisSince(protocol.loop().now() - ttl);
  }

  /** The key's fresh copy, for a peer in that epoch, or null. */
  @Nullable Stored offer(CacheKey key, long epoch) {
    Copy copy = key.version() == options.getVersion() ? local().peek(key.key()) : null;
    if (copy == null || !isFresh(copy)) {
      return null;
    }
    // The stamp of its load may be below the horizon, or of an epoch that the peer never knew.
    Stamp raised = view().stampAt(copy.stamp());
    return raised.epoch() == epoch ? copy.stored().at(raised) : copy.stored();
  }

  /** Writes a value to Redis, if it may be kept. */
  Future<Void> share(CacheKey key, Stored stored) {
    nesting.onMade(stored);
    return mayKeep(copyOf(key, stored))
        ? shared.write(key, stored, stored.lifetime() + staleness.afterlife(stored))
        : succeededFuture();
  }

  /**
   * Puts a copy in the local tier, if it may be kept. Returns the one to use, which is the tier's
   * own if that is the same value: it knows of the loads that have failed.
   */
  Copy keep(Copy copy) {
    nesting.learnFrom(copy.stored());
    Copy held = local().peek(copy.key());
    if (held != null && held.isSameLoad(copy) && isValid(held)) {
      return held;
    }
    // Redis may still have an older value than this node does.
    boolean outdone =
        held != null && held.loadedAt() > copy.loadedAt() && !isFresh(copy) && isValid(held);
    if (mayKeep(copy) && !outdone) {
      if (held != null && copy.trust() == Stored.Trust.STALE) {
        // Its parts are no fresher, so the pauses between loads go on.
        copy.pause(held.pause(), held.retryAt());
      }
      local().put(copy);
    }
    return copy;
  }

  boolean isFresh(Copy copy) {
    return copy.isUnexpired(protocol.loop().now()) && isCurrent(copy);
  }

  /** Puts a value in terms of the current view and this node's clock. */
  Copy copyOf(CacheKey key, Stored stored) {
    // The cap keeps a step of Redis's clock from stretching a lifetime.
    long loadedAt =
        Math.min(protocol.coherence().clock().toLocal(stored.loadedAt()), protocol.loop().now());
    boolean refreshes = options.isEarlyRefresh() && stored.trust() == Stored.Trust.FULL;
    long lifetime = lifetimes.allowed(stored);
    if (traits == null) {
      traits = new Traits.Pool();
    }
    return new Copy(key, stored, traits, view(), lifetime, loadedAt + lifetime, refreshes);
  }

  /** Only valid values enter a tier, while they are fresh or within a stale window. */
  private boolean mayKeep(Copy copy) {
    return isFresh(copy) || (isValid(copy) && staleness.servesAfterError(copy));
  }

  /** Whether a copy could answer a read, or could as lately as {@code then}. */
  private boolean isOfUse(Copy copy, long then) {
    return (isCurrent(copy) || isValid(copy))
        && (then < copy.staleSince()
            || then < copy.staleSince() + staleness.afterlife(copy.stored()));
  }
}
