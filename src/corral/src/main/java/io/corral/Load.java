package io.corral;

import io.vertx.core.Future;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Loader} can ask and say about the value that it is loading, before its future
 * completes: in {@code map} or {@code compose}, not in {@code onSuccess}. A call that is refused
 * fails the load, and one that comes too late invalidates the key.
 */
public interface Load {

  /**
   * Lets {@link Corral#invalidateTag} reach this value. A tag is 1 to 256 bytes, and spans the
   * caches of the namespace. A value with more than 4,096 tags and dependencies is returned but not
   * stored.
   */
  Load tag(String tag);

  /**
   * Replaces the cache's {@code ttl} for this value; jitter still applies. For an absent value it
   * can only shorten {@code negativeTtl}.
   */
  Load ttl(Duration ttl);

  /**
   * Gives the result only to the caller whose load this is. Nothing is stored, and the other
   * callers that were waiting each load for themselves.
   */
  Load noStore();

  /**
   * Reads another value, and makes this one depend on it: whatever invalidates that value
   * invalidates this one, which also expires no later. If that value is stale, so is this one. If
   * it is {@code noStore}, or the read fails and the loader goes on, this one is not stored.
   *
   * <p>A plain {@link CorralCache#get} on the loader's context does the same. Use this method from
   * any other context or thread, and in a batch, where a plain read counts for every key.
   *
   * <p>The load gives up its permit while it waits, so run your own queries before or after, not
   * beside. Reads that wait together complete together. Loads that wait for each other fail, and
   * name the cycle.
   */
  <C> Future<@Nullable C> get(CorralCache<C> cache, String key);

  /** The same, for a typed key. */
  <K, C> Future<@Nullable C> get(KeyedCache<K, C> cache, K key);

  /** Like {@link #get(CorralCache, String)}, for the keys of a {@link CorralCache#getAll}. */
  <C> Future<Map<String, C>> getAll(CorralCache<C> cache, Collection<String> keys);

  /** The same, for typed keys. */
  <K, C> Future<Map<K, C>> getAll(KeyedCache<K, C> cache, Collection<K> keys);

  /**
   * The value that this load replaces, or null if none is held, it was invalidated other than
   * softly, or it was written or made from nested reads. To keep it for another lifetime, with its
   * tags, return this very object.
   *
   * @param <V> the cache's type of value
   */
  @SuppressWarnings("TypeParameterUnusedInFormals") // A Load does not know its cache's type.
  <V> @Nullable V previous();

  /**
   * Whether an invalidation within the cache's {@code replicaLag} may cover this value, so that a
   * replica may not have the change yet.
   */
  boolean recentlyInvalidated();
}
