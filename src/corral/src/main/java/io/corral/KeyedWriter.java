package io.corral;

import static java.util.Objects.requireNonNull;

import io.corral.impl.wiring.Factory;
import io.vertx.core.Future;
import java.util.List;

/**
 * A {@link Writer} that gets typed keys, under the same contract.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
@FunctionalInterface
public interface KeyedWriter<K, V> {

  /** See {@link Writer#write}. */
  Future<?> write(List<KeyedWrite<K, V>> writes);

  /** Makes a writer of code that blocks, as {@link Writer#blocking} does. */
  static <K, V> KeyedWriter<K, V> blocking(BlockingKeyedWriter<K, V> writer) {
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
   * @param <K> the type of the keys
   * @param <V> the type of the values
   */
  @FunctionalInterface
  interface BlockingKeyedWriter<K, V> {
    /** As {@link KeyedWriter#write}, but it returns once they are committed, or throws. */
    void write(List<KeyedWrite<K, V>> writes) throws Exception;
  }
}
