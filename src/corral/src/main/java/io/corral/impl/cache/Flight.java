package io.corral.impl.cache;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.Mode;
import io.corral.Source;
import io.corral.impl.flight.Election;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Rule 5: gets one key for this node, from Redis, from another node or from the origin. */
final class Flight implements Election.Candidate<Found> {
  /** In this round a read stops relying on others, so that no writer can starve it. */
  private static final int DIRECT_ROUND = 3;

  /**
   * A direct load ignores other nodes' {@code minReloadInterval}, so with one it is a last resort.
   */
  private static final int DIRECT_ROUND_WITH_INTERVAL = 8;

  /** Reads that have waited so long for looks at Redis do not wait for the write as well. */
  private static final long SLOW_LOOKS = MILLISECONDS.toNanos(250);

  /** By then, other nodes' reads that began with this flight have given up on Redis too. */
  private static final long STRAGGLERS = TimelyStore.PATIENCE + MILLISECONDS.toNanos(200);

  private final Protocol protocol;
  private final Tiers tiers;
  private final Loading loading;
  private final Counters<CacheEvent> counters;
  private final Read starter;
  private @Nullable Batch undecided;
  private @Nullable Copy known;
  private boolean ownLoad;
  private boolean waited;
  private boolean lostLeader;
  private long lookedAt;
  private long lookTime;
  private boolean gaveUpOnRedis;

  /** What this node's reads wait for in an election. A leader may answer them before it ends. */
  private @Nullable Promise<Found> outcome;

  /** The write to Redis, if this node's reads have not waited for it. */
  private @Nullable Future<Void> lateWrite;

  /** A flight that loads, if it must, with the loader of the read that started it. */
  Flight(
      Protocol protocol,
      Tiers tiers,
      Loading loading,
      Counters<CacheEvent> counters,
      Read starter) {
    this.counters = counters;
    this.protocol = protocol;
    this.tiers = tiers;
    this.loading = loading;
    this.starter = starter;
    this.known = tiers.local().peek(starter.key().key());
  }

  Future<Found> fly() {
    undecided = starter.batch();
    if (undecided == null) {
      return takeOff();
    }
    undecided.expect();
    return takeOff().andThen(ended -> decide());
  }

  private Future<Found> takeOff() {
    if (starter.query().isBypassed()) {
      return load();
    }
    if (mustLoadDirectly()) {
      return loadInTurn();
    }
    Supplier<Future<Found>> next =
        tiers.mode() == Mode.NO_ELECTION ? this::loadInTurn : this::elect;
    // Without a loader, a slow Redis is better than none.
    return starter.origin().isAvailable()
        ? fromRedisOr(next)
        : protocol.store().insistOn(starter.key(), () -> fromRedisOr(next));
  }

  @Override
  public Future<Found> lead() {
    return (gaveUpOnRedis ? fromPeersOr(this::loadInTurn) : lookAgain())
        .compose(this::stayInOffice);
  }

  /** The last leader may have finished between this node's look at Redis and its election. */
  private Future<Found> lookAgain() {
    return fromRedisOr(() -> fromPeersOr(this::loadInTurn));
  }

  /**
   * Answers this node's reads, and goes on leading while a slow Redis cannot give the value to
   * others. Otherwise each node that gives up on Redis a little later would load the key again.
   */
  private Future<Found> stayInOffice(Found found) {
    Future<Void> write = lateWrite;
    if (write == null || outcome == null) {
      return succeededFuture(found);
    }
    boolean kept = found instanceof Found.Own own && !own.noStore() && own.stored().lifetime() > 0;
    long left = lookedAt + STRAGGLERS - protocol.loop().now();
    outcome.tryComplete(found);
    return (gaveUpOnRedis && kept && left > 0 ? protocol.loop().after(left) : write).map(found);
  }

  /** Loads without asking anyone, and shares the value through Redis if it may be kept. */
  Future<Found> load() {
    ownLoad = true;
    if (lostLeader) {
      counters.increment(CacheEvent.TAKEOVER);
    }
    return loading
        .load(starter, known, this::decide)
        .compose(
            found ->
                found instanceof Found.Own own ? publish(own).map(found) : succeededFuture(found));
  }

  private Future<Void> publish(Found.Own own) {
    if (own.noStore()) {
      loading.endCooldown(starter.key());
    }
    if (known != null && supersedes(own.stored())) {
      protocol.store().unlink(List.of(starter.key()));
    }
    Future<Void> write = tiers.share(starter.key(), own.stored());
    if (gaveUpOnRedis || lookTime >= SLOW_LOOKS) {
      lateWrite = write;
      return succeededFuture();
    }
    return write;
  }

  /**
   * Takes the lesson from how the flight ended, for the older value that a window may still serve.
   */
  void reviewKnown(@Nullable Found found) {
    if (known == null) {
      return;
    }
    Stored result =
        found instanceof Found.Own own
            ? own.stored()
            : found instanceof Found.Fetched fetched ? fetched.copy().stored() : null;
    if (found instanceof Found.Withheld || (result != null && supersedes(result))) {
      tiers.local().remove(known);
    } else if (result != null && result.isDegraded()) {
      tiers.staleness().onFailure(known);
    }
  }

  /**
   * Whether a result that cannot be stored shows that the older value should not be served again.
   */
  private boolean supersedes(Stored result) {
    return result.lifetime() == 0
        && result.trust() == Stored.Trust.FULL
        && !starter.query().isBypassed();
  }

  /** Whether it went to the origin itself, rather than following another node. */
  boolean isOwnLoad() {
    return ownLoad;
  }

  /** The best value of the key that it has seen, valid or not. */
  @Nullable Copy known() {
    return known;
  }

  @Override
  public void onWaiting() {
    waited = true;
    decide();
  }

  @Override
  public void onArbiterSilent() {
    counters.increment(CacheEvent.ARBITER_SILENT);
  }

  @Override
  public void onLeaderLost(boolean silent) {
    lostLeader = true;
    if (silent) {
      counters.increment(CacheEvent.LEADER_SILENT);
    }
  }

  private void decide() {
    if (undecided != null) {
      undecided.decided();
      undecided = null;
    }
  }

  @Override
  public long minReloadInterval() {
    return loading.minReloadInterval();
  }

  @Override
  public long cooldown() {
    return loading.cooldown(starter.key());
  }

  @Override
  public byte[] share(Found found) {
    return Found.write(found);
  }

  @Override
  public Found follow(byte[] shared) {
    return Found.read(shared, stored -> tiers.copyOf(starter.key(), stored));
  }

  private boolean mustLoadDirectly() {
    int lastRound = minReloadInterval() == 0 ? DIRECT_ROUND : DIRECT_ROUND_WITH_INTERVAL;
    return starter.round() >= lastRound
        || starter.query().newerThan() == Query.OWN_LOAD
        || !tiers.isLeased();
  }

  private Future<Found> fromRedisOr(Supplier<Future<Found>> otherwise) {
    lookedAt = protocol.loop().now();
    return tiers.readShared(
        starter.key(),
        copy -> {
          if (copy != null && accepts(copy)) {
            // A follower finds it here if the leader finished between two fetches.
            return succeededFuture(new Found.Fetched(copy, waited ? Source.PEER : Source.REDIS));
          }
          if (copy != null && (known == null || tiers.isValid(copy))) {
            known = tiers.keep(copy);
          }
          lookTime += protocol.loop().now() - lookedAt;
          gaveUpOnRedis |= copy == null && protocol.store().isSlow(starter.key());
          return otherwise.get();
        });
  }

  private Future<Found> fromPeersOr(Supplier<Future<Found>> otherwise) {
    if (!tiers.peersMayHaveMore(lookedAt)) {
      return otherwise.get();
    }
    return protocol
        .peers()
        .find(
            starter.key(),
            stored -> {
              Copy copy = tiers.copyOf(starter.key(), stored);
              return accepts(copy) ? copy : null;
            })
        .compose(
            copy -> {
              if (copy == null) {
                return otherwise.get();
              }
              tiers.share(starter.key(), copy.stored());
              return succeededFuture(new Found.Fetched(copy, Source.PEER));
            });
  }

  private boolean accepts(Copy copy) {
    boolean takesStale =
        starter.query().takesStale() && !starter.origin().isPerCall() && tiers.isValid(copy);
    return starter.wants(copy)
        && (tiers.isFresh(copy) || (takesStale && tiers.staleness().servesWhileRevalidating(copy)));
  }

  private Future<Found> elect() {
    if (starter.origin().isAvailable()) {
      Promise<Found> first = Promise.promise();
      outcome = first;
      protocol
          .election()
          .leadOrFollow(starter.key(), this)
          .onSuccess(first::tryComplete)
          .onFailure(first::tryFail);
      return first.future();
    }
    // A node that cannot load must not win.
    return fromPeersOr(() -> loading.readsQueue() ? load() : failedFuture(new Origin.Withdrawn()));
  }

  /**
   * Loads once this node's own last load of the key is long enough ago. It holds no permit
   * meanwhile.
   */
  private Future<Found> loadInTurn() {
    long cooldown = cooldown();
    if (cooldown == 0) {
      return load();
    }
    decide();
    return protocol.loop().after(cooldown).compose(over -> load());
  }
}
