package io.corral.impl.tier;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.value.CacheKey;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entries in Redis. Every call ends, and fails at once while Redis is known to be down. */
public interface EntryStore {
  /** The store of a node that runs without Redis. */
  EntryStore NONE =
      new EntryStore() {
        @Override
        public Future<@Nullable ByteBuffer> get(CacheKey key) {
          return succeededFuture();
        }

        @Override
        public Future<Void> set(CacheKey key, byte[] entry, long lifetime) {
          return succeededFuture();
        }

        @Override
        public Future<Void> unlink(List<CacheKey> keys) {
          return succeededFuture();
        }
      };

  /** Returns the entry, or null if there is none. */
  Future<@Nullable ByteBuffer> get(CacheKey key);

  /** Writes an entry, which Redis may forget after so many nanoseconds. */
  Future<Void> set(CacheKey key, byte[] entry, long lifetime);

  /** Frees the memory of entries that are about to be invalidated. Nothing relies on it. */
  Future<Void> unlink(List<CacheKey> keys);

  /** Calls wait behind each other if this is equal for their keys. */
  default Object serverOf(CacheKey key) {
    return this;
  }
}
