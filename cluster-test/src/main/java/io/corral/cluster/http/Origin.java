package io.corral.cluster.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.cluster.process.Ports;
import io.corral.cluster.process.Wait;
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
public final class Origin {
  private final Vertx vertx;
  private final Map<String, Integer> edits = new ConcurrentHashMap<>();
  private final AtomicInteger loads = new AtomicInteger();
  private final int port = Ports.free();
  private volatile Duration delay = Duration.ZERO;

  private Origin(Vertx vertx) {
    this.vertx = vertx;
  }

  /** Starts one that runs until {@code vertx} is closed. */
  public static Origin start(Vertx vertx) {
    Origin origin = new Origin(vertx);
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
    loads.incrementAndGet();
    // Read before the delay, as a slow query is: an edit meanwhile leaves the answer out of date.
    Product product = current(key);
    long millis = delay.toMillis();
    if (millis == 0) {
      answer(request, product);
    } else {
      vertx.setTimer(millis, timer -> answer(request, product));
    }
  }

  private static void answer(HttpServerRequest request, Product product) {
    request.response().putHeader("Content-Type", "application/json").end(product.toJson().encode());
  }
}
