package io.corral.impl.tier;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CacheListener;
import io.corral.impl.memory.Charge;
import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.corral.impl.value.EntryFormat;
import io.corral.impl.value.Stored;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One cache's entries in Redis. Whatever goes wrong there is a miss, never a failed read. */
final class SharedTier {
  /** Callers are waiting for the value meanwhile. */
  private static final long WRITE_TIMEOUT = MILLISECONDS.toNanos(500);

  private final Loop loop;
  private final TimelyStore store;
  private final CacheListener listener;
  private long failedAt = Long.MIN_VALUE;

  SharedTier(Loop loop, TimelyStore store, CacheListener listener) {
    this.loop = loop;
    this.store = store;
    this.listener = listener;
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

  Future<Void> write(CacheKey key, Stored stored, long keepFor, Charge charge) {
    Future<Void> written =
        store.set(key, EntryFormat.write(stored, store.mayCompress(stored.size())), keepFor);
    charge.retain();
    written.onComplete(ended -> charge.release());
    written.onFailure(failure -> countIfSlow(failure, CacheEvent.REDIS_WRITE_SKIPPED));
    return loop.within(WRITE_TIMEOUT, written).otherwiseEmpty();
  }

  private void countIfSlow(Throwable failure, CacheEvent event) {
    if (failure instanceof TimelyStore.Slow) {
      listener.on(event);
    }
  }

  private @Nullable Stored parse(@Nullable ByteBuffer entry) {
    if (entry == null) {
      return null;
    }
    Stored stored = EntryFormat.read(entry);
    if (stored == null) {
      listener.on(CacheEvent.CORRUPT_ENTRY);
    }
    return stored;
  }
}
