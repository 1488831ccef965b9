package io.corral.testing;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.Load;
import io.corral.Loader;
import io.corral.Write;
import io.corral.WriteMode;
import io.corral.Writer;
import io.corral.WriterOptions;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** An origin for tests of writes: a map of rows, whose writer can be made to fail. */
public final class Database implements Loader<String>, Writer<String> {
  private final Map<String, String> rows = new ConcurrentHashMap<>();
  private final AtomicInteger loads = new AtomicInteger();
  private volatile Throwable failure;

  public static CacheOptions behind() {
    return Catalog.options().setWriter(new WriterOptions().setMode(WriteMode.BEHIND));
  }

  public Map<String, String> rows() {
    return rows;
  }

  public int loads() {
    return loads.get();
  }

  /** With null, writes succeed again. */
  public void failWith(Throwable failure) {
    this.failure = failure;
  }

  /** Declares the cache {@code product} on a node, with this as its loader and writer. */
  public CorralCache<String> on(Corral node, CacheOptions options) {
    return node.cache("product", String.class, options, this, this);
  }

  @Override
  public Future<String> load(String key, Load load) {
    loads.incrementAndGet();
    return succeededFuture(rows.get(key));
  }

  @Override
  public Future<?> write(List<Write<String>> writes) {
    Throwable now = failure;
    if (now != null) {
      return failedFuture(now);
    }
    writes.forEach(write -> rows.compute(write.key(), (key, old) -> write.value()));
    return succeededFuture();
  }
}
