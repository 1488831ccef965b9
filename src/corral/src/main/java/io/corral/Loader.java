package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.wiring.Factory;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * Reads one value from the origin. It must see everything that was committed before it was called,
 * so it reads the primary, outside any older transaction.
 *
 * <p>Each call runs on a duplicate of its context. Until its future completes, a read of any cache
 * from that context is a nested read, as with {@link Load#get}.
 *
 * <p>While it awaits a nested read, a blocking loader keeps its permit for half of {@code
 * loadTimeout}, or for a hundredth if it reads its own cache. Only after that can its threads
 * outnumber the permits.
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

  /**
   * Makes a loader of code that blocks, such as a JDBC query. Each call has a thread to itself, a
   * virtual one on Java 21 and later, so up to {@code maxConcurrentLoads} overlap. It may {@code
   * await} the reads of other keys.
   */
  static <V> Loader<V> blocking(BlockingLoader<V> loader) {
    requireNonNull(loader, "loader");
    return (key, load) -> Factory.<@Nullable V>block(() -> loader.load(key, load));
  }

  /**
   * The code of a {@linkplain #blocking blocking loader}.
   *
   * @param <V> the type of the values
   */
  @FunctionalInterface
  interface BlockingLoader<V> {
    /** As {@link Loader#load}, but it returns the value or throws. */
    @Nullable V load(String key, Load load) throws Exception;
  }
}
