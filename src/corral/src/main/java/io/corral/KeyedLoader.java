package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.wiring.Factory;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Loader} that gets a typed key, under the same contract.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface KeyedLoader<K, V> {

  /** See {@link Loader#load}. */
  Future<@Nullable V> load(K key, Load load);

  /** Makes a loader of code that blocks, as {@link Loader#blocking} does. */
  static <K, V> KeyedLoader<K, V> blocking(BlockingKeyedLoader<K, V> loader) {
    requireNonNull(loader, "loader");
    return (key, load) -> Factory.<@Nullable V>block(() -> loader.load(key, load));
  }

  /**
   * The code of a {@linkplain #blocking blocking loader}.
   *
   * @param <K> the type of the keys
   * @param <V> the type of the values
   */
  @FunctionalInterface
  interface BlockingKeyedLoader<K, V> {
    /** As {@link KeyedLoader#load}, but it returns the value or throws. */
    @Nullable V load(K key, Load load) throws Exception;
  }
}
