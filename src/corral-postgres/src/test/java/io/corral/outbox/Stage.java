package io.corral.outbox;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** A node with the cache {@code product}, its meters, and what its relays log. */
final class Stage extends Handler implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger("io.corral.outbox");

  final Vertx vertx = Vertx.vertx();
  final MeterRegistry meters = new SimpleMeterRegistry();
  final Catalog catalog = new Catalog();
  final List<String> log = new CopyOnWriteArrayList<>();
  final CorralCache<String> products;

  Stage(CorralOptions options) {
    LOG.addHandler(this);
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
    Await.until(() -> assertThat(log).anyMatch(line -> line.contains(part)));
  }

  @Override
  public void publish(LogRecord record) {
    log.add(record.getMessage());
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    result(vertx.close());
    LOG.removeHandler(this);
    assertThat(log).noneMatch(line -> line.contains(Database.PASSWORD));
  }
}
