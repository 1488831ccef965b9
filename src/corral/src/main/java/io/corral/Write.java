package io.corral;

import org.jspecify.annotations.Nullable;

/**
 * One write, as a {@link Writer} gets it.
 *
 * @param id the same each time that this write is repeated. With write-behind, a later write of the
 *     key has an id that is greater as text.
 * @param value null if the key is to be removed
 * @param <V> the type of the value
 */
public record Write<V>(String id, String key, @Nullable V value) {
  /** Whether the key is to be removed. */
  public boolean removed() {
    return value == null;
  }
}
