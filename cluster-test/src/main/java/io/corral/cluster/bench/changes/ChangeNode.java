package io.corral.cluster.bench.changes;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralException;
import io.corral.CorralListener;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.changes.ChangeOptions;
import io.corral.changes.ChangeStream;
import io.corral.changes.TableMapping;
import io.corral.cluster.bench.harness.TrioNode;
import io.corral.cluster.programs.Commands.Command;
import io.corral.cluster.programs.Queries;
import io.corral.outbox.OutboxOptions;
import io.corral.outbox.OutboxRelay;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** A node of the {@link ChangeRig}. */
public final class ChangeNode {
  static final String STREAMED = "streamed";

  /** The cache that the shipped trigger names. */
  static final String RELAYED = "product";

  static final int UNRELATED_KEYS = 1000;

  private static final String IMPORTED = "imported";

  private final Vertx vertx;
  private final Corral corral;
  private final CacheOptions options = new CacheOptions().setTtl(Duration.ofHours(1));
  private final Map<String, CorralCache<Integer>> prices = new HashMap<>();
  private final CorralCache<String> unrelated;
  private final AtomicLong unrelatedLoads = new AtomicLong();
  private final Map<String, Promise<Long>> confirmations = new ConcurrentHashMap<>();
  private final CorralListener listener =
      new CorralListener() {
        @Override
        public void onInvalidation(Invalidation ended) {
          long now = System.nanoTime();
          ended
              .getKeys()
              .forEach(
                  (cache, keys) -> keys.forEach(key -> confirmation(cache, key).tryComplete(now)));
        }
      };

  private ChangeNode(Vertx vertx, Corral corral) {
    this.vertx = vertx;
    this.corral = corral;
    corral.cache(IMPORTED, String.class, options, (key, load) -> succeededFuture(key));
    unrelated =
        corral.cache(
            "unrelated",
            String.class,
            options,
            (key, load) -> succeededFuture("load " + unrelatedLoads.incrementAndGet()));
  }

  public static void main(String[] arguments) {
    TrioNode.run(arguments, (place, vertx, corral) -> new ChangeNode(vertx, corral).commands());
  }

  private Map<String, Command> commands() {
    return Map.of(
        "/declare", this::declare,
        "/follow", this::follow,
        "/relay", this::relay,
        "/price", params -> requireNonNull(prices.get(params.get("cache"))).get(params.get("key")),
        "/listen", none -> corral.addListener(listener),
        "/unlisten", none -> unlisten(),
        "/confirmed", params -> confirmation(params.get("cache"), params.get("key")).future(),
        "/barrier", none -> barrier(System.nanoTime()),
        "/unrelated", none -> readUnrelated(),
        "/heap", none -> liveHeap());
  }

  private Future<?> declare(MultiMap params) {
    Queries origin = new Queries(vertx, params.get("url"), params.get("password"));
    String name = params.get("cache");
    prices.put(
        name,
        corral.cache(
            name, Integer.class, options, (id, load) -> origin.number("products", "price", id)));
    return succeededFuture();
  }

  private Future<?> follow(MultiMap params) {
    return vertx.deployVerticle(
        new ChangeStream(
            new ChangeOptions()
                .setUrl(params.get("url"))
                .setPassword(params.get("password"))
                .addTable("products", new TableMapping().addCache(STREAMED))
                .addTable("imports", new TableMapping().addCache(IMPORTED))));
  }

  private Future<?> relay(MultiMap params) {
    return vertx.deployVerticle(
        new OutboxRelay(
            new OutboxOptions().setUrl(params.get("url")).setPassword(params.get("password"))));
  }

  /** The time at which the listener is told that the key's first invalidation has ended. */
  private Promise<Long> confirmation(String cache, String key) {
    return confirmations.computeIfAbsent(cache + " " + key, absent -> Promise.promise());
  }

  private Future<?> unlisten() {
    corral.removeListener(listener);
    confirmations.clear();
    return succeededFuture();
  }

  /** Gives the ms until one has passed. A stream that is far behind outlasts several. */
  private Future<Double> barrier(long began) {
    return corral
        .barrier()
        .map(passed -> (System.nanoTime() - began) / 1e6)
        .recover(
            failure ->
                failure instanceof CorralException e && e.code() == ErrorCode.UNCONFIRMED
                    ? barrier(began)
                    : failedFuture(failure));
  }

  /** Reads all keys of a cache that depends on no table, and gives the loads that this took. */
  private Future<Long> readUnrelated() {
    long before = unrelatedLoads.get();
    List<String> keys = IntStream.range(0, UNRELATED_KEYS).mapToObj(Integer::toString).toList();
    return unrelated.getAll(keys).map(read -> unrelatedLoads.get() - before);
  }

  /** As the collector left it, since other threads allocate again at once. */
  private static Future<Long> liveHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return succeededFuture(
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum());
  }
}
