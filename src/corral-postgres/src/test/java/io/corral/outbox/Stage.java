package io.corral.outbox;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.LogLines;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import java.time.Duration;

/** A node with the cache {@code product}, its meters, and what its relays log. */
final class Stage implements AutoCloseable {
  final Vertx vertx = Vertx.vertx();
  final MeterRegistry meters = new SimpleMeterRegistry();
  final Catalog catalog = new Catalog();
  final LogLines log = LogLines.of("io.corral.outbox");
  final CorralCache<String> products;

  Stage(CorralOptions options) {
    Corral node = result(Corral.create(vertx, options.setMeterRegistry(meters)));
    CacheOptions cache = Catalog.options().setStaleWhileRevalidate(Duration.ofHours(1));
    products = catalog.on(node, cache);
  }

  String deploy(OutboxOptions options) {
    return result(vertx.deployVerticle(new OutboxRelay(options)));
  }

  /** The message with which the deployment fails. */
  String refusal(OutboxOptions options) {
    return Await.failure(vertx.deployVerticle(new OutboxRelay(options))).getMessage();
  }

  /** Caches "old" for the keys, and changes the origin to "new". */
  void outdate(String... keys) {
    for (String key : keys) {
      catalog.put(key, "old");
      assertThat(read(key)).isEqualTo("old");
      catalog.put(key, "new");
    }
  }

  String read(String key) {
    return result(products.get(key));
  }

  double meter(String name, String... labels) {
    return meters
        .get("corral.outbox." + name)
        .tags(labels)
        .meter()
        .measure()
        .iterator()
        .next()
        .getValue();
  }

  void awaitMeter(double value, String name, String... labels) {
    Await.until(() -> assertThat((Object) meter(name, labels)).isEqualTo(value));
  }

  void awaitLog(String part) {
    Await.until(() -> assertThat(log.lines()).anyMatch(line -> line.contains(part)));
  }

  @Override
  public void close() {
    result(vertx.close());
    log.close();
    assertThat(log.lines()).noneMatch(line -> line.contains(Database.PASSWORD));
  }
}
