package io.corral.impl.read;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Mode;
import io.corral.Source;
import io.corral.impl.election.Campaign;
import io.corral.impl.election.Election;
import io.corral.impl.election.Verdict;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.load.Origin;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Incoming;
import io.corral.impl.tier.SharedTier;
import io.corral.impl.tier.Tiers;
import io.corral.impl.tier.TimelyStore;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Rule 5: gets one key for this node. It asks Redis, holds an election, and then follows the leader
 * or loads. If Redis is unlikely to have the key, the election begins while Redis is asked.
 *
 * <p>The methods stand in the order of those steps. Each step is given what comes after it, in case
 * it finds no value.
 */
final class Flight implements Election.Candidate {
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

  private final Reading reading;
  private final Loop loop;
  private final Tiers tiers;
  private final SharedTier shared;
  private final Loading loading;
  private final Read starter;
  private final CacheKey key;
  private final KnownValue known;
  private final FlightCharges charges;
  private @Nullable Batch undecided;

  /** One that has begun during the first look, until it runs. */
  private @Nullable Campaign ahead;

  /** The span of the call that it serves, or of the leader's once it has followed one. */
  private String span;

  private boolean ownLoad;
  private boolean waited;
  private boolean lostLeader;

  private long lookedAt;
  private long lookTime;
  private boolean gaveUpOnRedis;

  /** Until this ends, a slow Redis cannot give others the value that this flight has loaded. */
  private Future<Void> published = succeededFuture();

  /** A flight that loads, if it must, with the loader of the read that started it. */
  Flight(Reading reading, Loading loading, Read starter) {
    this.reading = reading;
    this.loop = reading.loop();
    this.tiers = reading.tiers();
    this.shared = tiers.shared();
    this.loading = loading;
    this.starter = starter;
    this.key = starter.key();
    this.known = new KnownValue(reading, starter);
    this.charges = new FlightCharges(reading);
    this.span = starter.caller().span().id();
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
    boolean elects = tiers.mode() != Mode.NO_ELECTION;
    Supplier<Future<Found>> next = elects ? this::elect : this::loadInTurn;
    if (!starter.origin().isAvailable()) {
      // Without a loader, a slow Redis is better than none.
      return shared.store().insistOn(key, () -> fromRedisOr(next));
    }
    return elects && loading.forecast().expectsMiss() ? lookWhileElecting() : fromRedisOr(next);
  }

  private boolean mustLoadDirectly() {
    int lastRound = minReloadInterval() == 0 ? DIRECT_ROUND : DIRECT_ROUND_WITH_INTERVAL;
    return starter.round() >= lastRound
        || starter.query().newerThan() == Query.OWN_LOAD
        || !tiers.isLeased();
  }

  private Future<Found> lookWhileElecting() {
    return charges
        .reserve()
        .compose(
            incoming -> {
              ahead = reading.election().enter(key, this);
              ahead.askAhead();
              return look(incoming, this::elect);
            })
        .andThen(
            ended -> {
              if (ahead != null) {
                ahead.withdraw();
              }
            });
  }

  private Future<Found> fromRedisOr(Supplier<Future<Found>> otherwise) {
    return charges.reserve().compose(room -> look(room, otherwise));
  }

  private Future<Found> look(Incoming room, Supplier<Future<Found>> otherwise) {
    lookedAt = loop.now();
    return shared
        .read(key, room)
        .<@Nullable Found>map(copy -> judge(copy, room))
        .compose(
            found -> found != null ? succeededFuture(found) : otherwise.get(),
            noRoom ->
                charges.onDropped(room, noRoom) ? fromRedisOr(otherwise) : failedFuture(noRoom));
  }

  /** Null unless what Redis has ends the flight. */
  private @Nullable Found judge(@Nullable Copy copy, Incoming room) {
    if (copy != null && accepts(copy)) {
      loading.forecast().onLook(/* missed= */ false);
      // A follower finds it here if the leader finished between two fetches.
      return charges.take(new Found.Fetched(copy, waited ? Source.PEER : Source.REDIS), room);
    }
    loading.forecast().onLook(/* missed= */ true);
    room.charge().release();
    if (copy != null) {
      known.onSeen(copy);
    }
    lookTime += loop.now() - lookedAt;
    if (lookTime >= SLOW_LOOKS) {
      loading.forecast().onSlowLook();
    }
    gaveUpOnRedis |= copy == null && shared.store().isSlow(key);
    return null;
  }

  private boolean accepts(Copy copy) {
    boolean takesStale =
        starter.takesStale() && !starter.origin().isPerCall() && tiers.isValid(copy);
    return starter.wants(copy)
        && (tiers.isFresh(copy) || (takesStale && tiers.staleness().servesWhileRevalidating(copy)));
  }

  private Future<Found> elect() {
    if (!starter.origin().isAvailable()) {
      // A node that cannot load must not win.
      return fromPeersOr(
          () -> loading.readsQueue() ? load() : failedFuture(new Origin.Withdrawn()));
    }
    Campaign campaign = ahead != null ? ahead : reading.election().enter(key, this);
    ahead = null;
    return campaign
        .run()
        .compose(
            decision ->
                decision instanceof Election.Followed followed
                    ? follow(followed.result())
                    : lead((Election.Elected) decision));
  }

  private Future<Found> follow(Verdict.Result result) {
    span = result.notes().getOrDefault(Found.SPAN, span);
    Found found = Found.read(result, stored -> tiers.receive(key, stored));
    return charges.tryTakeFromPeer(found) ? succeededFuture(found) : fromRedisOr(this::elect);
  }

  private Future<Found> lead(Election.Elected elected) {
    waited |= elected.cooldown() > 0;
    return after(elected.cooldown())
        .compose(
            turn ->
                mustLookAgain(elected) ? fromRedisOr(this::fromPeersOrOrigin) : fromPeersOrOrigin())
        .andThen((found, failure) -> stepDown(elected, found));
  }

  /** Another leader may have finished between this node's look at Redis and its election. */
  private boolean mustLookAgain(Election.Elected elected) {
    return !gaveUpOnRedis && (waited || elected.vacantSince() >= lookedAt);
  }

  private Future<Found> fromPeersOrOrigin() {
    return fromPeersOr(this::loadInTurn);
  }

  private Future<Found> fromPeersOr(Supplier<Future<Found>> otherwise) {
    return shared
        .readPeers(key, lookedAt, this::accepts)
        .compose(
            copy -> {
              if (copy == null) {
                return otherwise.get();
              }
              Found found = new Found.Fetched(copy, Source.PEER);
              if (!charges.tryTakeFromPeer(found)) {
                return otherwise.get();
              }
              shared.write(key, copy.stored(), requireNonNull(charges.ofValue()));
              return succeededFuture(found);
            });
  }

  /**
   * Loads once this node's own last load of the key is long enough ago. It holds no permit
   * meanwhile.
   */
  private Future<Found> loadInTurn() {
    return after(cooldown()).compose(turn -> load());
  }

  /** Loads without asking anyone, and shares the value through Redis if it may be kept. */
  Future<Found> load() {
    ownLoad = true;
    if (lostLeader) {
      reading.listener().on(CacheEvent.TAKEOVER);
    }
    return loading
        .load(starter, known.held(), this::decide, charges::onLoaded)
        .compose(
            found ->
                found instanceof Found.Own own ? publish(own).map(found) : succeededFuture(found));
  }

  private Future<Void> publish(Found.Own own) {
    if (own.noStore()) {
      loading.endCooldown(key);
    }
    if (known.isSupersededBy(own.stored())) {
      shared.store().unlink(List.of(key));
    }
    Future<Void> write = shared.write(key, own.stored(), requireNonNull(charges.ofValue()));
    if (!gaveUpOnRedis && lookTime < SLOW_LOOKS) {
      return write;
    }
    boolean kept = !own.noStore() && own.stored().lifetime() > 0;
    long left = lookedAt + STRAGGLERS - loop.now();
    published = gaveUpOnRedis && kept && left > 0 ? loop.after(left) : write;
    return succeededFuture();
  }

  /**
   * It leads until Redis has the value, or each node that gives up on Redis a little later would
   * load the key again.
   */
  private void stepDown(Election.Elected elected, @Nullable Found found) {
    Charge charge = charges.ofValue();
    Charge held = charge == null ? null : charge.retain();
    published
        .transform(
            ended -> elected.end().apply(found == null ? null : () -> Found.write(found, span)))
        .onComplete(
            forgotten -> {
              if (held != null) {
                held.release();
              }
            });
  }

  /** Whether it went to the origin itself, rather than following another node. */
  boolean isOwnLoad() {
    return ownLoad;
  }

  /** Whether a loader has failed that is not this read's. */
  boolean isFailureOfAnother(Read read, Throwable failure) {
    return !(ownLoad && read == starter)
        && failure instanceof CorralException coded
        && coded.code() == ErrorCode.LOAD_FAILED;
  }

  KnownValue known() {
    return known;
  }

  FlightCharges charges() {
    return charges;
  }

  /** It has landed. */
  void release() {
    known.release();
    charges.release();
  }

  /** The id of the span that its readers have waited for. */
  String span() {
    return span;
  }

  @Override
  public void onFollowing() {
    waited = true;
    decide();
  }

  @Override
  public void onArbiterSilent() {
    reading.listener().on(CacheEvent.ARBITER_SILENT);
  }

  @Override
  public void onLeaderLost(boolean silent) {
    lostLeader = true;
    if (silent) {
      reading.listener().on(CacheEvent.LEADER_SILENT);
    }
  }

  @Override
  public long minReloadInterval() {
    return loading.minReloadInterval();
  }

  @Override
  public long cooldown() {
    return loading.cooldown(key);
  }

  /** Waits, and lets the rest of its batch go ahead meanwhile. */
  private Future<Void> after(long wait) {
    if (wait == 0) {
      return succeededFuture();
    }
    decide();
    return loop.after(wait);
  }

  private void decide() {
    if (undecided != null) {
      undecided.decided();
      undecided = null;
    }
  }
}
