package io.corral.impl.origin;

import io.corral.impl.load.Parent;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A cache that a loader can read as part of its load. */
public interface Nestable<V> {
  Future<@Nullable V> get(String key, Parent parent);

  Future<Map<String, V>> getAll(Collection<String> keys, Parent parent);
}
