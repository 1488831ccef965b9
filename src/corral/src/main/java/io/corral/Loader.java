package io.corral;

import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * Reads one value from the origin. It must see everything that was committed before it was called,
 * so it reads the primary, outside any older transaction.
 *
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface Loader<V> {

  /**
   * Loads the value of {@code key}. A failure reaches the callers that waited and is never cached.
   *
   * @param load takes tags and a lifetime for the value, until the future completes
   * @return the value, or null when the origin has none
   */
  Future<@Nullable V> load(String key, Load load);
}
