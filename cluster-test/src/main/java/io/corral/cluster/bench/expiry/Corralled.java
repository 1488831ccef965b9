package io.corral.cluster.bench.expiry;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;

import io.corral.BatchLoader;
import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.cluster.http.Product;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;

/** Corral with a stale window, and otherwise its defaults. */
final class Corralled implements StrategyReader {
  static final int STALE_SECONDS = Workload.TTL_SECONDS / 2;

  private final CorralCache<Product> cache;

  Corralled(Corral corral, String name, Database origin) {
    // Key by key, the load limit would draw the fill out, and so spread the expiries for nothing.
    // Each key of a batch is still a query of its own.
    BatchLoader<Product> loader =
        (keys, loads) ->
            Future.all(keys.stream().map(origin::query).toList())
                .map(all -> all.<Product>list().stream().collect(toMap(Product::key, identity())));
    CacheOptions options =
        new CacheOptions()
            .setTtl(Duration.ofSeconds(Workload.TTL_SECONDS))
            .setStaleWhileRevalidate(Duration.ofSeconds(STALE_SECONDS));
    cache = corral.cache(name, Product.class, options, loader);
  }

  @Override
  public Future<Answer> read(String key) {
    return cache.getEntry(key).map(entry -> new Answer(entry.value(), entry.stale()));
  }

  @Override
  public Future<?> fill(List<String> keys) {
    return cache.warm(keys);
  }
}
