package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.wiring.Factory;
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

  /**
   * Makes a writer of code that blocks, as {@link Loader#blocking} does. Up to {@code
   * maxConcurrentLoads} of a cache's blocking writes overlap, beside its loads.
   */
  static <V> Writer<V> blocking(BlockingWriter<V> writer) {
    requireNonNull(writer, "writer");
    return writes ->
        Factory.block(
            () -> {
              writer.write(writes);
              return writes;
            });
  }

  /**
   * The code of a {@linkplain #blocking blocking writer}.
   *
   * @param <V> the type of the values
   */
  @FunctionalInterface
  interface BlockingWriter<V> {
    /** As {@link Writer#write}, but it returns once they are committed, or throws. */
    void write(List<Write<V>> writes) throws Exception;
  }
}
