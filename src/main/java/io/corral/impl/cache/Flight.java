package io.corral.impl.cache;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.Source;
import io.corral.impl.flight.Election;
import io.vertx.core.Future;
import java.util.Arrays;
import java.util.function.Supplier;

/** Rule 5: gets one key for this node, from Redis, from the leader or from the origin. */
final class Flight implements Election.Candidate<Found> {
  private static final byte WITHHELD = 0;
  private static final byte FROM_REDIS = 1;
  private static final byte LOADED = 2;

  private final Tiers tiers;
  private final Read starter;
  private boolean ownLoad;

  /** A flight that loads, if it must, with the loader of the read that started it. */
  Flight(Tiers tiers, Read starter) {
    this.tiers = tiers;
    this.starter = starter;
  }

  Future<Found> fly() {
    if (starter.mustLoadDirectly() || !tiers.isLeased()) {
      return load();
    }
    return fromRedisOr(this::elect);
  }

  /** The last leader may have finished between this node's look at Redis and its election. */
  @Override
  public Future<Found> lead() {
    return fromRedisOr(this::load);
  }

  /** Loads without asking anyone, and shares the value through Redis if it may be kept. */
  Future<Found> load() {
    ownLoad = true;
    return tiers
        .loading()
        .load(starter)
        .compose(
            own ->
                tiers.mayKeep(tiers.copyOf(starter.key(), own.stored()))
                    ? tiers.shared().write(starter.key(), own.stored()).map(own)
                    : succeededFuture(own));
  }

  /** Whether it went to the origin itself, rather than following another node. */
  boolean isOwnLoad() {
    return ownLoad;
  }

  private Future<Found> fromRedisOr(Supplier<Future<Found>> otherwise) {
    return tiers
        .shared()
        .read(starter.key())
        .compose(
            stored ->
                stored != null && accepts(tiers.copyOf(starter.key(), stored))
                    ? succeededFuture(new Found.Fetched(stored, Source.REDIS))
                    : otherwise.get());
  }

  private boolean accepts(Copy copy) {
    return tiers.mayKeep(copy) && starter.canUse(copy);
  }

  private Future<Found> elect() {
    // A node that cannot load must not win.
    return starter.origin().isAvailable()
        ? tiers.election().leadOrFollow(starter.key(), this)
        : failedFuture(new Origin.Withdrawn());
  }

  @Override
  public byte[] share(Found found) {
    if (found instanceof Found.Fetched fetched) {
      return frame(FROM_REDIS, fetched.stored());
    }
    return found instanceof Found.Own own && !own.noStore()
        ? frame(LOADED, own.stored())
        : new byte[] {WITHHELD};
  }

  @Override
  public Found follow(byte[] shared) {
    if (shared[0] == WITHHELD) {
      return new Found.Withheld();
    }
    Stored stored = EntryFormat.read(Arrays.copyOfRange(shared, 1, shared.length));
    return stored == null
        ? new Found.Nothing()
        : new Found.Fetched(stored, shared[0] == LOADED ? Source.PEER : Source.REDIS);
  }

  private static byte[] frame(byte kind, Stored stored) {
    byte[] entry = EntryFormat.write(stored);
    byte[] framed = new byte[1 + entry.length];
    framed[0] = kind;
    System.arraycopy(entry, 0, framed, 1, entry.length);
    return framed;
  }
}
