package io.corral.cluster.bench.bulk;

import static java.util.function.Function.identity;
import static java.util.stream.Collectors.toMap;

import io.corral.BatchLoader;
import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.Entry;
import io.corral.Invalidation;
import io.corral.Source;
import io.corral.cluster.bench.harness.TrioNode;
import io.corral.cluster.http.Product;
import io.corral.cluster.programs.Commands.Command;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** A node of {@link BulkInvalidation}. Its commands and its probes share one context. */
public final class BulkNode {
  static final int KEYS = 50_000;

  private static final String CACHE = "product";
  private static final String UNTOUCHED = "untouched";
  private static final int KEYS_A_READ = 1000;

  /** Reads of the untouched key. Without a lease, none is a local hit. */
  record Probes(int made, int missed, long longestGapMillis) {}

  private final List<String> keys = IntStream.range(0, KEYS).mapToObj(Integer::toString).toList();
  private final Vertx vertx;
  private final Corral corral;
  private final CorralCache<Product> products;
  private final AtomicInteger revision = new AtomicInteger();
  private Probes probes = new Probes(0, 0, 0);
  private long probedAt;
  private long timer;

  private BulkNode(Vertx vertx, Corral corral) {
    this.vertx = vertx;
    this.corral = corral;
    BatchLoader<Product> loader =
        (wanted, loads) ->
            Future.succeededFuture(
                wanted.stream()
                    .collect(toMap(identity(), key -> new Product(key, revision.get()))));
    products =
        corral.cache(CACHE, Product.class, new CacheOptions().setTtl(Duration.ofHours(1)), loader);
  }

  public static void main(String[] arguments) {
    TrioNode.run(arguments, (place, vertx, corral) -> new BulkNode(vertx, corral).commands());
  }

  private Map<String, Command> commands() {
    return Map.of(
        "/revise", none -> Future.succeededFuture(revision.incrementAndGet()),
        "/fill", none -> fill(0),
        "/held", none -> Future.succeededFuture(keys.stream().filter(this::isLocalHit).count()),
        "/watch", none -> products.get(UNTOUCHED).onSuccess(held -> watch()),
        "/invalidate", none -> invalidate(),
        "/unwatch", none -> Future.succeededFuture(unwatch()));
  }

  /** Reads every key, and fails if one is still of an earlier revision. */
  private Future<Void> fill(int from) {
    if (from == KEYS) {
      return Future.succeededFuture();
    }
    return products
        .getAll(keys.subList(from, from + KEYS_A_READ))
        .compose(
            read ->
                read.values().stream().allMatch(product -> product.revision() == revision.get())
                    ? fill(from + KEYS_A_READ)
                    : Future.failedFuture("an invalidated value was served"));
  }

  private Future<Long> invalidate() {
    long start = System.nanoTime();
    return corral
        .invalidate(new Invalidation().keys(CACHE, keys))
        .map(confirmed -> Duration.ofNanos(System.nanoTime() - start).toMillis());
  }

  private void watch() {
    probes = new Probes(0, 0, 0);
    probedAt = System.nanoTime();
    timer = vertx.setPeriodic(1, id -> probe());
  }

  private Probes unwatch() {
    vertx.cancelTimer(timer);
    return probes;
  }

  private void probe() {
    long now = System.nanoTime();
    probes =
        new Probes(
            probes.made() + 1,
            probes.missed() + (isLocalHit(UNTOUCHED) ? 0 : 1),
            Math.max(probes.longestGapMillis(), Duration.ofNanos(now - probedAt).toMillis()));
    probedAt = now;
  }

  private boolean isLocalHit(String key) {
    Future<Entry<Product>> read = products.getEntry(key);
    return read.succeeded() && read.result().source() == Source.LOCAL;
  }
}
