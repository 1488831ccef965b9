package io.corral.impl.tier;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.impl.coherence.Archive;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CacheListener;
import io.corral.impl.memory.Charge;
import io.corral.impl.memory.Incoming;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.Copy;
import io.corral.impl.value.EntryFormat;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One cache's values outside this node: in Redis, or with the peers while Redis may lack them.
 * Whatever goes wrong there is a miss.
 */
public final class SharedTier {
  /** Callers are waiting for the value meanwhile. */
  private static final long WRITE_TIMEOUT = MILLISECONDS.toNanos(500);

  private final Tiers tiers;
  private final long ttl;
  private final NodeTiers node;
  private final Loop loop;
  private final TimelyStore store;
  private final CacheListener listener;

  /** When a read last went without Redis's answer. */
  private long failedAt = Long.MIN_VALUE;

  SharedTier(Tiers tiers, CacheOptions options, NodeTiers node, CacheListener listener) {
    this.tiers = tiers;
    this.ttl = options.getTtl().toNanos();
    this.node = node;
    this.loop = node.loop();
    this.store = node.store();
    this.listener = listener;
  }

  /**
   * Redis's value as a copy, valid or not, or null. It fails only for lack of memory: if a fresh
   * value is too large to expand, or if one must wait for the archive and does not fit the room.
   */
  public Future<@Nullable Copy> read(CacheKey key, Incoming room) {
    return store
        .get(key)
        .transform(
            entry -> {
              if (entry.failed()) {
                failedAt = loop.now();
                countIfSlow(entry.cause(), CacheEvent.REDIS_READ_SKIPPED);
              }
              Stored stored = parse(key, entry.result());
              return stored == null ? succeededFuture() : receive(key, stored, room);
            });
  }

  /** Rule 28: the archive may raise the stamp of an old entry. */
  private Future<@Nullable Copy> receive(CacheKey key, Stored stored, Incoming room) {
    Archive archive = node.coherence().archive();
    if (!archive.mayRaise(stored.stamp())) {
      return succeededFuture(tiers.receive(key, stored));
    }
    room.settle(stored.size());
    return archive
        .raise(stored.stamp(), stored.scopes(key))
        .map(stamp -> tiers.receive(key, stored.at(stamp)));
  }

  /**
   * Rule 29: returns a peer's copy that is acceptable, or null. It asks only if they may hold what
   * a look at Redis, begun at that time, did not find.
   */
  public Future<@Nullable Copy> readPeers(CacheKey key, long lookedAt, Predicate<Copy> acceptable) {
    if (failedAt < lookedAt && !node.coherence().hasDoneWithoutRedisSince(loop.now() - ttl)) {
      return succeededFuture();
    }
    return node.peers()
        .find(
            key,
            stored -> {
              Copy copy = tiers.receive(key, stored);
              return acceptable.test(copy) ? copy : null;
            });
  }

  /** Writes a value to Redis, if it may be kept, and holds its charge meanwhile. */
  public Future<Void> write(CacheKey key, Stored stored, Charge charge) {
    tiers.nesting().onMade(stored);
    if (!tiers.mayKeep(tiers.copyOf(key, stored))) {
      return succeededFuture();
    }
    byte[] entry = EntryFormat.write(stored, node.compression().tryTake(stored.size()));
    Future<Void> written =
        store.set(key, entry, stored.lifetime() + tiers.staleness().afterlife(stored));
    charge.retain();
    written.onComplete(ended -> charge.release());
    written.onFailure(failure -> countIfSlow(failure, CacheEvent.REDIS_WRITE_SKIPPED));
    return loop.within(WRITE_TIMEOUT, written).otherwiseEmpty();
  }

  /** The entries as bytes, and how slow Redis is to deliver them. */
  public TimelyStore store() {
    return store;
  }

  private void countIfSlow(Throwable failure, CacheEvent event) {
    if (failure instanceof TimelyStore.Slow) {
      listener.on(event);
    }
  }

  private @Nullable Stored parse(CacheKey key, @Nullable ByteBuffer entry) {
    if (entry == null) {
      return null;
    }
    try {
      Stored stored = EntryFormat.read(entry, tiers.fetches()::requireFit);
      if (stored == null) {
        listener.on(CacheEvent.CORRUPT_ENTRY);
      }
      return stored;
    } catch (CorralException tooLarge) {
      // A node with more memory has loaded it. If it is out of date, its successor may fit.
      Stored head = EntryFormat.readWithoutValue(entry);
      if (head != null && tiers.isFresh(tiers.receive(key, head))) {
        throw tooLarge;
      }
      return null;
    }
  }
}
