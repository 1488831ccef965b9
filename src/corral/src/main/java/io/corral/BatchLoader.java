package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.wiring.Factory;
import io.vertx.core.Future;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A loader that reads many keys in one call, which takes one permit. Pass it wherever a {@link
 * Loader} is taken.
 *
 * <p>A large {@code getAll} goes a slice at a time: 512 keys without a batch loader, or else as
 * many as the memory budget has room for. A batch in which one key reads another is loaded again,
 * key by key.
 *
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface BatchLoader<V> extends Loader<V> {

  /**
   * Loads the keys of a {@link CorralCache#getAll} that no tier holds and no other node is loading.
   *
   * @param loads gives each key's own {@link Load}
   * @return the values by key. A key that is left out is absent, and one that was not asked for is
   *     ignored.
   */
  Future<Map<String, V>> loadAll(Set<String> keys, Function<String, Load> loads);

  @Override
  @SuppressWarnings("FunctionalInterfaceMethodChanged") // One key is a batch of one.
  default Future<@Nullable V> load(String key, Load load) {
    return loadAll(Set.of(key), same -> load).map(values -> values.get(key));
  }

  /** Makes a batch loader of code that blocks, as {@link Loader#blocking} does. */
  static <V> BatchLoader<V> blocking(BlockingBatchLoader<V> loader) {
    requireNonNull(loader, "loader");
    return (keys, loads) -> Factory.block(() -> loader.loadAll(keys, loads));
  }

  /**
   * The code of a {@linkplain BatchLoader#blocking blocking batch loader}.
   *
   * @param <V> the type of the values
   */
  @FunctionalInterface
  interface BlockingBatchLoader<V> {
    /** As {@link BatchLoader#loadAll}, but it returns the values or throws. */
    Map<String, V> loadAll(Set<String> keys, Function<String, Load> loads) throws Exception;
  }
}
