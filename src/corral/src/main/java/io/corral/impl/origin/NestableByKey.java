package io.corral.impl.origin;

import io.corral.Load;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A cache of typed keys that a loader can read as part of its load. */
public interface NestableByKey<K, V> {
  Future<@Nullable V> getFor(Load load, K key);

  Future<Map<K, V>> getAllFor(Load load, Collection<K> keys);
}
