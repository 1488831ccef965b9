package io.corral.cluster.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Stands in for a database: {@code GET /KEY} is a load, and {@code POST /KEY} an edit. It counts
 * the loads itself, so that no figure rests on the cache's word.
 */
public final class HttpOrigin {
  /** Told of each load just before it is answered. Times are {@link System#nanoTime}. */
  public interface Witness {
    void loaded(String node, long began, long ended);
  }

  private final Vertx vertx;
  private final Map<String, Integer> edits = new ConcurrentHashMap<>();
  private final AtomicInteger loads = new AtomicInteger();
  private final Map<String, Integer> loadsByKey = new ConcurrentHashMap<>();
  private final Map<String, Promise<Void>> held = new ConcurrentHashMap<>();
  private volatile Witness witness = (node, began, ended) -> {};
  private final int port = Ports.free();
  private volatile Duration delay = Duration.ZERO;

  private HttpOrigin(Vertx vertx) {
    this.vertx = vertx;
  }

  /** Starts one that runs until {@code vertx} is closed. */
  public static HttpOrigin start(Vertx vertx) {
    HttpOrigin origin = new HttpOrigin(vertx);
    Wait.result(
        vertx.createHttpServer().requestHandler(origin::serve).listen(origin.port, Ports.LOOPBACK));
    return origin;
  }

  public int port() {
    return port;
  }

  /** How long each load takes from now on. */
  public void setDelay(Duration delay) {
    this.delay = delay;
  }

  /** How many loads have begun. */
  public int loads() {
    return loads.get();
  }

  public int loads(String key) {
    return loadsByKey.getOrDefault(key, 0);
  }

  /** The loader names its node as {@code ?node=NAME}. */
  public void setWitness(Witness witness) {
    this.witness = witness;
  }

  /** Leaves the loads of a key unanswered until {@link #release}. */
  public void hold(String key) {
    held.put(key, Promise.promise());
  }

  public void release(String key) {
    requireNonNull(held.remove(key), "the key is not held").complete();
  }

  /** The truth about a key, without a load. */
  public Product current(String key) {
    return new Product(key, 1 + edits.getOrDefault(key, 0));
  }

  public Product edit(String key) {
    return new Product(key, 1 + edits.merge(key, 1, Integer::sum));
  }

  private void serve(HttpServerRequest request) {
    String key = URLDecoder.decode(request.path().substring(1), UTF_8);
    if (request.method().name().equals("POST")) {
      answer(request, edit(key));
      return;
    }
    long began = System.nanoTime();
    loads.incrementAndGet();
    loadsByKey.merge(key, 1, Integer::sum);
    // Read before the delay, as a slow query is: an edit meanwhile leaves the answer out of date.
    Product product = current(key);
    turnOf(key)
        .onSuccess(
            due -> {
              witness.loaded(request.getParam("node", ""), began, System.nanoTime());
              answer(request, product);
            });
  }

  private Future<Void> turnOf(String key) {
    Promise<Void> hold = held.get(key);
    if (hold != null) {
      return hold.future();
    }
    long millis = delay.toMillis();
    return millis == 0 ? Future.succeededFuture() : vertx.timer(millis);
  }

  private static void answer(HttpServerRequest request, Product product) {
    request.response().putHeader("Content-Type", "application/json").end(product.toJson().encode());
  }
}
