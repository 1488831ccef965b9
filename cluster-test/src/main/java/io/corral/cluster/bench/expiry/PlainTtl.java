package io.corral.cluster.bench.expiry;

import io.corral.cluster.http.Product;
import io.vertx.core.Future;
import io.vertx.core.json.Json;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import java.util.List;

/** Ordinary cache-aside. All nodes share it in Redis, so one node's load serves the others. */
record PlainTtl(RedisConnection redis, String prefix, Database origin) implements StrategyReader {
  @Override
  public Future<Answer> read(String key) {
    return redis
        .send(Request.cmd(Command.GET, prefix + key))
        .compose(
            cached ->
                cached == null
                    ? load(key)
                    : Future.succeededFuture(Json.decodeValue(cached.toBuffer(), Product.class)))
        .map(product -> new Answer(product, false));
  }

  @Override
  public Future<?> fill(List<String> keys) {
    return Future.all(keys.stream().map(this::load).toList());
  }

  private Future<Product> load(String key) {
    return origin
        .query(key)
        .compose(
            product ->
                redis
                    .send(
                        Request.cmd(
                            Command.SET,
                            prefix + key,
                            Json.encode(product),
                            "EX",
                            Workload.TTL_SECONDS))
                    .map(product));
  }
}
