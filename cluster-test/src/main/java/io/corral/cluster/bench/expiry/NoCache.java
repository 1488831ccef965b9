package io.corral.cluster.bench.expiry;

import io.vertx.core.Future;
import java.util.List;

/** Every read is a query. */
record NoCache(Database origin) implements StrategyReader {
  @Override
  public Future<Answer> read(String key) {
    return origin.query(key).map(product -> new Answer(product, false));
  }

  @Override
  public Future<?> fill(List<String> keys) {
    return Future.succeededFuture();
  }
}
