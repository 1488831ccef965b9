package io.corral.cluster.bench.scale;

import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.cluster.http.Product;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/**
 * An origin that knows which answers are stale. A value's revision is the number of edits made
 * before it was loaded, of any key. Any thread may call it.
 */
final class Ledger {
  /** The keys whose last edit is remembered, so that a soak's own heap is bounded. */
  private static final int REMEMBERED = 50_000;

  private static final int BRANDS = 1000;

  private final AtomicInteger edits = new AtomicInteger();
  private final LongAdder loads = new LongAdder();
  private final Map<String, Integer> confirmed = new LinkedHashMap<>();

  static String brand(String key) {
    return "brand:" + Math.floorMod(key.hashCode(), BRANDS);
  }

  CorralCache<Product> declare(Corral corral, String cache, CacheOptions options) {
    return corral.cache(
        cache,
        Product.class,
        options,
        (key, load) -> {
          loads.increment();
          load.tag(brand(key));
          return Future.succeededFuture(new Product(key, edits.get()));
        });
  }

  /** The cache, with the default options, on each node. */
  List<CorralCache<Product>> declare(List<Host.Node> nodes, String cache) {
    return nodes.stream()
        .map(node -> declare(node.corral(), cache, new CacheOptions().setTtl(Kind.TTL)))
        .toList();
  }

  long loads() {
    return loads.sum();
  }

  /** Fails if the answer is another key's, or older than an edit that had been confirmed. */
  Future<?> read(CorralCache<Product> cache, String key) {
    int least = confirmedOf(key);
    return cache
        .get(key)
        .compose(
            read ->
                read != null && read.key().equals(key) && read.revision() >= least
                    ? Future.succeededFuture()
                    : Future.failedFuture(
                        "read "
                            + read
                            + " after revision "
                            + least
                            + " of "
                            + key
                            + " was confirmed"));
  }

  /** Changes a key, and then lets the caller invalidate it. */
  Future<?> edit(String key, Supplier<Future<?>> invalidate) {
    int revision = edits.incrementAndGet();
    return invalidate.get().onSuccess(done -> confirm(key, revision));
  }

  /**
   * Changes a key within its write. An earlier change could be overtaken before the write began.
   */
  Future<?> update(CorralCache<Product> cache, String key) {
    return cache
        .update(
            key,
            (same, load) -> {
              load.tag(brand(key));
              return Future.succeededFuture(new Product(key, edits.incrementAndGet()));
            })
        .onSuccess(written -> confirm(key, requireNonNull(written).revision()));
  }

  /**
   * Runs invalidations of some keys that every node holds, and checks that none holds them then.
   */
  double checking(
      Host host,
      List<CorralCache<Product>> caches,
      List<String> keys,
      DoubleSupplier invalidations) {
    readEverywhere(host, caches, keys);
    int revision = edits.incrementAndGet();
    double figure = invalidations.getAsDouble();
    keys.forEach(key -> confirm(key, revision));
    readEverywhere(host, caches, keys);
    return figure;
  }

  private synchronized int confirmedOf(String key) {
    return confirmed.getOrDefault(key, 0);
  }

  private synchronized void confirm(String key, int revision) {
    confirmed.merge(key, revision, Math::max);
    if (confirmed.size() > REMEMBERED) {
      confirmed.remove(confirmed.keySet().iterator().next());
    }
  }

  private void readEverywhere(Host host, List<CorralCache<Product>> caches, List<String> keys) {
    caches.forEach(cache -> host.rate(32, keys.size(), i -> read(cache, keys.get(i))));
  }
}
