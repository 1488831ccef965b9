package io.corral.impl.cache;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Loop;
import io.corral.impl.flight.CacheKey;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One cache's entries in Redis. Whatever goes wrong there is a miss, never a failed read. */
final class SharedTier {
  /** Callers are waiting for the value meanwhile. */
  private static final long WRITE_TIMEOUT = MILLISECONDS.toNanos(500);

  private final Loop loop;
  private final EntryStore store;
  private final Counters<CacheEvent> counters;
  private long failedAt = Long.MIN_VALUE;

  SharedTier(Loop loop, EntryStore store, Counters<CacheEvent> counters) {
    this.loop = loop;
    this.store = store;
    this.counters = counters;
  }

  /** Goes on with the entry, unvalidated, or with null. */
  <T> Future<T> read(CacheKey key, Function<@Nullable Stored, Future<T>> then) {
    return store
        .get(key)
        .transform(
            entry -> {
              if (entry.failed()) {
                failedAt = loop.now();
                countIfSlow(entry.cause(), CacheEvent.REDIS_READ_SKIPPED);
              }
              return then.apply(parse(entry.result()));
            });
  }

  /** Whether a read has gone without Redis's answer. */
  boolean hasFailedSince(long time) {
    return failedAt >= time;
  }

  Future<Void> write(CacheKey key, Stored stored, long keepFor) {
    Future<Void> written = store.set(key, EntryFormat.write(stored), keepFor);
    written.onFailure(failure -> countIfSlow(failure, CacheEvent.REDIS_WRITE_SKIPPED));
    return loop.within(WRITE_TIMEOUT, written).otherwiseEmpty();
  }

  private void countIfSlow(Throwable failure, CacheEvent event) {
    if (failure instanceof TimelyStore.Slow) {
      counters.increment(event);
    }
  }

  private @Nullable Stored parse(@Nullable ByteBuffer entry) {
    if (entry == null) {
      return null;
    }
    Stored stored = EntryFormat.read(entry);
    if (stored == null) {
      counters.increment(CacheEvent.CORRUPT_ENTRY);
    }
    return stored;
  }
}
