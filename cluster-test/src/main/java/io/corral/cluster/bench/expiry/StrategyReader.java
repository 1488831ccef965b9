package io.corral.cluster.bench.expiry;

import io.corral.cluster.http.Product;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Strategy} on one node. */
interface StrategyReader {
  record Answer(@Nullable Product product, boolean stale) {}

  Future<Answer> read(String key);

  Future<?> fill(List<String> keys);
}
