package io.corral;

import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One named cache. A key is 1 to 1,024 bytes of well-formed Unicode.
 *
 * <p>Futures fail with a {@link CorralException}. Inside a {@link Loader}, each read makes the
 * value that is being loaded depend on what it returns.
 *
 * @param <V> the type of its values
 */
public interface CorralCache<V> {

  /** The name that it was declared with. */
  String name();

  /**
   * Reads a value from the nearest tier that holds a valid one, or else has it loaded, once in the
   * cluster. A local hit returns a future that is already complete.
   *
   * @return the value, or null when the origin has none
   */
  Future<@Nullable V> get(String key);

  /**
   * Like {@link #get(String)}, with a loader for this call alone, which runs on the caller's
   * context. If the key is already being loaded, the call waits for that load instead.
   *
   * <p>The loader is only ever called before the future completes. So it refreshes nothing early,
   * and the one call that starts a load waits for it, despite {@code staleWhileRevalidate} or
   * {@code softTimeout}.
   */
  Future<@Nullable V> get(String key, Loader<V> loader);

  /**
   * Reads a fresh value from the local tier or Redis. It never loads, and waits for no load.
   *
   * @return the value, or null if neither tier holds one, the origin has none, or this node has no
   *     lease and so cannot tell
   */
  Future<@Nullable V> getIfPresent(String key);

  /** Like {@link #get(String)}, and tells where the value came from and how old it is. */
  Future<Entry<V>> getEntry(String key);

  /**
   * Reads up to 10,000 keys, with one round trip to Redis for the local misses, and one call of a
   * {@link BatchLoader} for the rest; or several of each, if the node's memory budget requires.
   * Each key is still loaded once in the cluster.
   *
   * @return the values in the order of the keys, without those that are absent. It fails if the
   *     read of any key does.
   */
  Future<Map<String, V>> getAll(Collection<String> keys);

  /**
   * Loads those of up to 100,000 keys that no tier holds fresh. It uses at most half of {@code
   * maxConcurrentLoads}, yields to live reads, and spreads the expiries over at least the last
   * three quarters of the ttl. If a load fails it goes on, and fails at the end.
   */
  Future<Void> warm(Collection<String> keys);

  /**
   * Reads a key and answers an HTTP request with the stored value, or 404, with an {@code ETag} or
   * a 304, and with what {@link CacheOptions#setHttp} lets browsers and edges do.
   *
   * @return a future that fails, with nothing sent, if the read does
   */
  Future<Void> respond(HttpServerRequest request, String key);

  /**
   * Like {@link #respond(HttpServerRequest, String)}, with a body that is sent as UTF-8. It must be
   * made from the value alone, or null for the 404, since edges give it to every visitor.
   */
  Future<Void> respond(
      HttpServerRequest request,
      String key,
      String contentType,
      Function<@Nullable V, String> render);

  /**
   * Runs your write on the calling context, caches the value that it returns (null for absent), and
   * confirms like an invalidation. Of writes that race, none is cached, and the next read loads.
   * The value's tags are unknown, so the invalidation of any tag ends it. If the cache's loader
   * makes nested reads, any invalidation does.
   *
   * @return that value. It fails with {@link ErrorCode#WRITE_FAILED} if the write failed or took
   *     longer than {@code loadTimeout}, and with {@link ErrorCode#UNCONFIRMED} if it succeeded but
   *     some node may still serve the old value. The key is invalidated either way, and again
   *     whenever a late write ends.
   */
  default Future<@Nullable V> update(String key, Supplier<Future<@Nullable V>> write) {
    return update(key, (same, load) -> write.get());
  }

  /**
   * Like {@link #update(String, Supplier)}, for a write that gives its value's tags, ttl and
   * dependencies as a loader does.
   */
  Future<@Nullable V> update(String key, Loader<V> write);

  /**
   * Writes a value through the cache's writer, or queues it for that, and goes on as {@link
   * #update} does. Without a writer, it fails with {@link ErrorCode#BAD_REQUEST}.
   */
  Future<Void> put(String key, V value);

  /** Like {@link #put}, and has the origin remove the key. */
  Future<Void> remove(String key);

  /** The queued writes that the origin has rejected for good. */
  DeadLetters deadLetters();

  /** Invalidates one key, in every version of this cache. See {@link Corral#invalidate}. */
  Future<Void> invalidate(String key);

  /** Invalidates every key, in constant time. See {@link Corral#invalidate}. */
  Future<Void> invalidateAll();
}
