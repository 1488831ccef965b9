package io.corral.testing;

import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.Load;
import io.corral.Loader;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** An origin for tests: a map of rows, which counts its loads and can hold them up. */
public final class Catalog implements Loader<String> {
  private final Map<String, String> rows = new ConcurrentHashMap<>();
  private final AtomicInteger loads = new AtomicInteger();
  private final Consumer<Load> notes;
  private volatile Promise<Void> gate;

  public Catalog() {
    this(load -> {});
  }

  public Catalog(Consumer<Load> notes) {
    this.notes = notes;
  }

  public static CacheOptions options() {
    return new CacheOptions().setTtl(Duration.ofHours(1)).setLoadTimeout(Duration.ofMinutes(1));
  }

  public Catalog put(String key, String value) {
    rows.put(key, value);
    return this;
  }

  public int loads() {
    return loads.get();
  }

  public void awaitLoads(int count) {
    Await.until(() -> assertThat(loads()).isEqualTo(count));
  }

  /** Loads from now on read their row, and then wait for {@link #release}. */
  public void hold() {
    gate = Promise.promise();
  }

  public void release() {
    Promise<Void> held = gate;
    gate = null;
    held.complete();
  }

  /** Declares the cache {@code product} on a node, with this as its loader. */
  public CorralCache<String> on(Corral node) {
    return on(node, options());
  }

  public CorralCache<String> on(Corral node, CacheOptions options) {
    return node.cache("product", String.class, options, this);
  }

  @Override
  public Future<String> load(String key, Load load) {
    String row = rows.get(key);
    notes.accept(load);
    Promise<Void> held = gate;
    loads.incrementAndGet();
    return held == null ? succeededFuture(row) : held.future().map(row);
  }
}
