package io.corral.impl.cache;

import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Consistency;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.View;
import io.corral.impl.flight.CacheKey;
import io.corral.impl.flight.Election;
import org.jspecify.annotations.Nullable;

/** The places where one cache's values are, and the rule for what may enter them. */
final class Tiers implements Coherence.Copies {
  private final CacheOptions options;
  private final Protocol protocol;
  private final SharedTier shared;
  private final Loading loading;
  private final Sweeper sweeper;

  /** Null until the loop has started this cache. */
  private volatile @Nullable LocalTier local;

  Tiers(CacheOptions options, Protocol protocol, SharedTier shared, Loading loading) {
    this.options = options;
    this.protocol = protocol;
    this.shared = shared;
    this.loading = loading;
    this.sweeper = new Sweeper(protocol.loop(), this::local);
  }

  void start() {
    protocol.coherence().watch(this);
    sweeper.start();
  }

  void stop() {
    sweeper.stop();
  }

  @Override
  public void onReset(View view) {
    boolean strict = options.getConsistency() == Consistency.STRICT;
    local = new LocalTier(view, options.getLocalMaxSize(), strict, protocol.housekeeping());
  }

  @Override
  public void onLeft() {
    local = new LocalTier(view(), 0, /* needsLease= */ true, protocol.housekeeping());
  }

  @Override
  public void onDrop(long[] scopes) {
    sweeper.drop(scopes);
  }

  /** The key's local copy, if it is valid and the node may serve it. Any thread may ask. */
  @Nullable Copy find(String key, long now) {
    LocalTier tier = local;
    return tier == null ? null : tier.find(key, now);
  }

  LocalTier local() {
    return requireNonNull(local);
  }

  SharedTier shared() {
    return shared;
  }

  Election election() {
    return protocol.election();
  }

  Loading loading() {
    return loading;
  }

  View view() {
    return protocol.coherence().view();
  }

  boolean isLeased() {
    return view().isLeased(protocol.loop().now());
  }

  /** Puts a value in terms of the current view and this node's clock. */
  Copy copyOf(CacheKey key, Stored stored) {
    View view = view();
    // The cap keeps a step of Redis's clock from stretching a lifetime.
    long loadedAt =
        Math.min(protocol.coherence().clock().toLocal(stored.loadedAt()), protocol.loop().now());
    return new Copy(
        stored,
        stored.scopes(key),
        view.locate(stored.stamp()),
        loadedAt + stored.lifetime(),
        options.isEarlyRefresh());
  }

  /** Only valid, unexpired values enter a tier. */
  boolean mayKeep(Copy copy) {
    return copy.isUnexpired(protocol.loop().now()) && local().isValid(copy);
  }
}
