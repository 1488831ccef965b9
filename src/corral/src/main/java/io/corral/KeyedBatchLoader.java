package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.wiring.Factory;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@link BatchLoader} that gets typed keys. Pass it wherever a {@link KeyedLoader} is taken.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface KeyedBatchLoader<K, V> extends KeyedLoader<K, V> {

  /** See {@link BatchLoader#loadAll}. */
  Future<Map<K, V>> loadAll(Set<K> keys, Function<K, Load> loads);

  @Override
  @SuppressWarnings("FunctionalInterfaceMethodChanged") // One key is a batch of one.
  default Future<@Nullable V> load(K key, Load load) {
    return loadAll(Set.of(key), same -> load).map(values -> values.get(key));
  }

  /** Makes a batch loader of code that blocks, as {@link Loader#blocking} does. */
  static <K, V> KeyedBatchLoader<K, V> blocking(BlockingKeyedBatchLoader<K, V> loader) {
    requireNonNull(loader, "loader");
    return (keys, loads) -> Factory.block(() -> loader.loadAll(keys, loads));
  }

  /**
   * The code of a {@linkplain KeyedBatchLoader#blocking blocking batch loader}.
   *
   * @param <K> the type of the keys
   * @param <V> the type of the values
   */
  @FunctionalInterface
  interface BlockingKeyedBatchLoader<K, V> {
    /** As {@link KeyedBatchLoader#loadAll}, but it returns the values or throws. */
    Map<K, V> loadAll(Set<K> keys, Function<K, Load> loads) throws Exception;
  }
}
