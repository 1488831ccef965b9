package io.corral;

import io.vertx.core.Future;
import java.util.List;

/**
 * Writes values to the origin, for {@link CorralCache#put} and {@link CorralCache#remove}. It runs
 * on the context that registered it.
 *
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface Writer<V> {
  /**
   * Writes them all, and succeeds once they are committed. No key is in the list twice.
   *
   * <p>Write-through calls it with one write. Write-behind calls it with batches, and repeats those
   * that fail, unless the failure is a {@link WriteRejectedException}.
   */
  Future<?> write(List<Write<V>> writes);
}
