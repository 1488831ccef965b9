package io.corral.impl.tier;

import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Consistency;
import io.corral.Mode;
import io.corral.impl.coherence.Coherence;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.coherence.View;
import io.corral.impl.event.CacheListener;
import io.corral.impl.memory.Budget;
import io.corral.impl.memory.Intake;
import io.corral.impl.memory.ValueSizes;
import io.corral.impl.mode.SwitchBacks;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Stored;
import io.corral.impl.value.Traits;
import io.corral.impl.value.ValueType;
import io.corral.impl.value.Weights;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The places where one cache's values are, and the rules for what may enter and leave them. */
public final class Tiers implements Coherence.Copies {
  /** A loaded value is held as bytes, as its entry for Redis, and in the socket's buffer. */
  private static final int COPIES_OF_A_LOAD = 3;

  /** A value from Redis or a peer is held as bytes, and decoded. */
  private static final int COPIES_OF_A_FETCH = 2;

  private final String cache;
  private final CacheOptions options;
  private final NodeTiers node;
  private final SharedTier shared;
  private final Nesting nesting;
  private final RowTags rowTags = new RowTags();
  private final SwitchBacks switchBacks;
  private final Lifetimes lifetimes;
  private final Staleness staleness;
  private final Sweeper sweeper;

  private final Weights weights = new Weights(this::onMisjudged);
  private final Intake loads;
  private final Intake fetches;
  private final Consumer<String> onEvicted;
  private volatile Mode mode = Mode.NORMAL;
  private boolean gone;
  private volatile TierShares.@Nullable TierShare share;

  /** Made with the first copy. */
  private Traits.@Nullable Pool traits;

  /** Null until the loop has started this cache. */
  private volatile @Nullable LocalTier local;

  /**
   * The local tier, unless it is bypassed, or only the loop can tell which copies may be served.
   */
  private volatile @Nullable LocalTier forHits;

  public Tiers(String cache, CacheOptions options, NodeTiers node, CacheListener listener) {
    this.cache = cache;
    this.options = options;
    this.node = node;
    this.onEvicted = listener::onEvicted;
    this.shared = new SharedTier(this, options, node, listener);
    this.nesting = new Nesting(cache, node.coherence());
    this.switchBacks = node.modes().switchBacks();
    node.ttls().put(cache, options.getTtl().toNanos());
    this.lifetimes = new Lifetimes(options, node, nesting, listener);
    this.staleness = new Staleness(options, node.loop());
    this.sweeper = new Sweeper(node.loop(), this::local, weights, this::isOfUse, this::makeRoomFor);
    ValueSizes sizes = new ValueSizes(options.getMaxValueSize());
    // Less than a load may take, so that its readers hear the true cause.
    long patience = options.getLoadTimeout().toNanos() / 10 * 9;
    this.loads = new Intake(node.loop(), node.budget(), cache, sizes, COPIES_OF_A_LOAD, patience);
    this.fetches =
        new Intake(node.loop(), node.budget(), cache, sizes, COPIES_OF_A_FETCH, patience);
  }

  public void start() {
    node.peers().add(cache, this);
    node.modes().watch(cache, this::onMode);
    share = node.shares().open(options.getLocalMaxSize(), this::local);
    node.coherence().watch(this);
    sweeper.start();
  }

  public void stop() {
    sweeper.stop();
    node.peers().remove(cache, this);
    node.coherence().unwatch(this);
    onLeft();
  }

  @Override
  public void onReset(View view) {
    boolean strict = options.getConsistency() == Consistency.STRICT;
    local =
        new LocalTier(
            view, options.getLocalMaxSize(), weights, strict, node.housekeeping(), onEvicted);
    local().resize(localLimit());
    onMode(mode);
  }

  @Override
  public void onLeft() {
    gone = true;
    requireNonNull(share).close();
    local =
        new LocalTier(view(), 0, weights, /* needsLease= */ true, node.housekeeping(), key -> {});
    onMode(mode);
  }

  @Override
  public void onDrop(long[] scopes) {
    sweeper.hurry();
  }

  /** Has the local tier let go of the objects of a type. Any thread may call this. */
  public void retire(ValueType type) {
    type.retire();
    loop().execute(sweeper::hurry);
  }

  private void onMisjudged() {
    loop().execute(sweeper::weighAgain);
  }

  private void onMode(Mode now) {
    mode = now;
    forHits = gone || mode == Mode.BYPASS || switchBacks.anyOwed() ? null : local;
  }

  /** The key's local copy, if no record covers it and the node may serve it. Any thread may ask. */
  public @Nullable Copy find(@Nullable String key, long now) {
    LocalTier tier = forHits;
    return tier == null || key == null ? null : tier.find(key, now);
  }

  /** Whether there is a local copy of the key, valid or not. Any thread may ask. */
  public boolean holds(String key) {
    LocalTier tier = local;
    return tier != null && tier.peek(key) != null;
  }

  /** Whether a cache outside Corral may be given the copy to keep. Any thread may ask. */
  public boolean mayShare(Copy copy, long now) {
    View view = view();
    return forHits != null
        && view.isLeased(now)
        && copy.isUnexpired(now)
        // No purge would name it.
        && !copy.carries(Scopes.ANY_RECORD)
        && copy.isOf(view)
        && copy.isCurrent(view.pos());
  }

  public CacheKey keyOf(String key) {
    return new CacheKey(cache, options.getVersion(), key);
  }

  public Loop loop() {
    return node.loop();
  }

  public Coherence coherence() {
    return node.coherence();
  }

  public SharedTier shared() {
    return shared;
  }

  /** Whether the end of a bypass is waiting for its invalidation. */
  public boolean owesSwitchBack() {
    return switchBacks.anyOwed();
  }

  public LocalTier local() {
    return requireNonNull(local);
  }

  public boolean isStarted() {
    return local != null;
  }

  /** How much the local tier may hold just now. Any thread may ask. */
  public long localLimit() {
    TierShares.TierShare known = share;
    return known == null ? 0 : known.allowed();
  }

  public Budget budget() {
    return node.budget();
  }

  /** The room for values from the origin. */
  public Intake loads() {
    return loads;
  }

  /** The room for values from Redis and from other nodes. */
  public Intake fetches() {
    return fetches;
  }

  public Weights weights() {
    return weights;
  }

  public Lifetimes lifetimes() {
    return lifetimes;
  }

  public Nesting nesting() {
    return nesting;
  }

  public RowTags rowTags() {
    return rowTags;
  }

  public Staleness staleness() {
    return staleness;
  }

  public Mode mode() {
    return mode;
  }

  public View view() {
    return node.coherence().view();
  }

  public boolean isLeased() {
    return view().isLeased(node.loop().now());
  }

  /** Whether valid values may answer the read now. A nested read always needs the lease. */
  public boolean mayServe(boolean nested) {
    return isLeased() || (!local().needsLease() && !nested);
  }

  /** Rule 3. A copy that is valid may still be stale. */
  public boolean isValid(Copy copy) {
    return copy.isValid(view()) && !precedesOwedInvalidation(copy);
  }

  /**
   * Rules 8 and 17: whether it may be from before an invalidation that is not yet in the log. A
   * soft one ends the copy too: without its record, nothing says when the stale windows begin.
   */
  private boolean precedesOwedInvalidation(Copy copy) {
    Coherence coherence = node.coherence();
    return switchBacks.covers(copy)
        || (coherence.unlogged() > 0
            && coherence.owesInvalidation(
                Scopes.hardAndSoft(copy.scopes()).toArray(), copy.begunAt()));
  }

  /** Whether it is valid, and not softly invalidated either. */
  public boolean isCurrent(Copy copy) {
    return copy.isOf(view()) && copy.isCurrent(view().pos()) && !precedesOwedInvalidation(copy);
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

  /**
   * Puts a copy in the local tier, if it may be kept. Returns the one to use, which is the tier's
   * own if that is the same value: it knows of the loads that have failed.
   */
  public Copy keep(Copy copy) {
    Stored stored = copy.stored();
    nesting.learnFrom(stored);
    rowTags.learnFrom(stored);
    Copy held = local().peek(copy.key());
    if (held != null && held.isSameLoad(copy) && isValid(held)) {
      return held;
    }
    // Redis may still have an older value than this node does.
    boolean outdone =
        held != null && held.loadedAt() > copy.loadedAt() && !isFresh(copy) && isValid(held);
    if (mayKeep(copy) && !outdone && !gone) {
      if (held != null && copy.trust() == Stored.Trust.STALE) {
        // Its parts are no fresher, so the pauses between loads go on.
        copy.pause(held.pause(), held.retryAt());
      }
      makeRoomFor(weights.atMost(copy));
      local().put(copy);
    }
    return copy;
  }

  private void makeRoomFor(long bytes) {
    requireNonNull(share).makeRoomFor(bytes);
  }

  public boolean isFresh(Copy copy) {
    return copy.isUnexpired(node.loop().now()) && isCurrent(copy);
  }

  /** Puts a value in terms of the current view and this node's clock. */
  public Copy copyOf(CacheKey key, Stored stored) {
    // The cap keeps a step of Redis's clock from stretching a lifetime.
    long loadedAt =
        Math.min(node.coherence().clock().toLocal(stored.loadedAt()), node.loop().now());
    boolean refreshes = options.isEarlyRefresh() && stored.trust() == Stored.Trust.FULL;
    long lifetime = lifetimes.allowed(stored);
    if (traits == null) {
      traits = new Traits.Pool();
    }
    return new Copy(key, stored, traits, view(), lifetime, loadedAt + lifetime, refreshes);
  }

  /** The same, for another node's value. It is never valid if it may precede a switch back. */
  public Copy receive(CacheKey key, Stored stored) {
    Copy copy = copyOf(key, stored);
    return switchBacks.coversArrival(copy) ? copy.withoutValue() : copy;
  }

  /** Only valid values enter a tier, while they are fresh or within a stale window. */
  boolean mayKeep(Copy copy) {
    return isFresh(copy) || (isValid(copy) && staleness.servesAfterError(copy));
  }

  /** Whether a copy could answer a read, or could as lately as {@code then}. */
  private boolean isOfUse(Copy copy, long then) {
    return (isCurrent(copy) || isValid(copy))
        && (then < copy.staleSince()
            || then < copy.staleSince() + staleness.afterlife(copy.stored()));
  }
}
