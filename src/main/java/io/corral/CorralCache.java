package io.corral;

import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * One named cache. A key is 1 to 1,024 bytes of well-formed Unicode.
 *
 * <p>Futures fail with a {@link CorralException}.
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
   */
  Future<@Nullable V> get(String key, Loader<V> loader);

  /** Like {@link #get(String)}, and tells where the value came from and how old it is. */
  Future<Entry<V>> getEntry(String key);

  /** Invalidates one key, in every version of this cache. See {@link Corral#invalidate}. */
  Future<Void> invalidate(String key);

  /** Invalidates every key, in constant time. See {@link Corral#invalidate}. */
  Future<Void> invalidateAll();
}
