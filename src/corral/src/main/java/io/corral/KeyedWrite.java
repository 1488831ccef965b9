package io.corral;

import org.jspecify.annotations.Nullable;

/**
 * A {@link Write} with a typed key, as a {@link KeyedWriter} gets it.
 *
 * @param id see {@link Write#id}
 * @param value null if the key is to be removed
 * @param <K> the type of the key
 * @param <V> the type of the value
 */
public record KeyedWrite<K, V>(String id, K key, @Nullable V value) {
  /** Whether the key is to be removed. */
  public boolean removed() {
    return value == null;
  }
}
