package io.corral.spi;

import io.corral.CorralCache;
import io.corral.Invalidation;
import io.corral.Loader;
import io.vertx.core.Future;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * One type's values in a cache that its callers fill themselves, as the annotated methods of a
 * framework do. Other types may use the same keys: no caller gets another's value, and the
 * invalidation of a key reaches them all. A key has at most 900 bytes.
 *
 * <p>Any thread may call it. In a loader, its reads are nested ones.
 *
 * @param <V> the type of the values
 */
public interface CallerCache<V> {

  /**
   * A value that the cache holds.
   *
   * @param value null if the origin has none
   * @param <V> its type
   */
  record Present<V>(@Nullable V value) {}

  /** What {@link #get} would give at once from this node's memory, or else null. */
  @Nullable Present<V> getLocal(String key);

  /**
   * Like {@link CorralCache#get(String, Loader)}, but no caller is given the failure of another's
   * loader: it then runs its own.
   *
   * @param asOf set if the loader may see the origin as it was then, as in a transaction. Its value
   *     is then neither stored nor shared if it has been invalidated since.
   */
  Future<@Nullable V> get(String key, @Nullable LogPosition asOf, Loader<V> loader);

  /**
   * Like {@link CorralCache#getIfPresent}.
   *
   * @param pending passes over a value that this would end
   */
  Future<@Nullable Present<V>> getIfPresent(String key, Invalidation pending);

  /** Equal for values that would be stored alike. It throws if this one cannot be encoded. */
  Object contentOf(V value);

  /**
   * Like {@link CorralCache#update}, for a write that has been committed already. It throws, having
   * done nothing, if the value cannot be encoded.
   *
   * @param asOf from before the write began
   */
  Future<Void> put(String key, @Nullable V value, Collection<String> tags, LogPosition asOf);
}
