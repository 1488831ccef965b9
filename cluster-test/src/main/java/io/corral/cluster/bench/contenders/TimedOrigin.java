package io.corral.cluster.bench.contenders;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicLong;

/** Every contender's loader. It reads the revision when a load begins, and answers on a timer. */
final class TimedOrigin {
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final AtomicLong loads = new AtomicLong();
  private volatile Shape shape = Shape.FLAT;
  private volatile int revision;
  private volatile long millis;
  private volatile CompletableFuture<Boolean> gate = CompletableFuture.completedFuture(true);

  CompletableFuture<Object> load(String key) {
    Object item = shape.make(key, revision);
    CompletableFuture<Object> loaded = new CompletableFuture<>();
    if (millis == 0) {
      var unused = gate.thenRun(() -> loaded.complete(item));
    } else {
      var unused = timer.schedule(() -> loaded.complete(item), millis, MILLISECONDS);
    }
    loads.incrementAndGet();
    return loaded;
  }

  void serve(Shape shape) {
    this.shape = shape;
  }

  Shape shape() {
    return shape;
  }

  void set(int revision, long millis) {
    this.revision = revision;
    this.millis = millis;
  }

  /** Loads that would take no time wait for {@link #release}. */
  void hold() {
    gate = new CompletableFuture<>();
  }

  void release() {
    gate.complete(true);
  }

  int revision() {
    return revision;
  }

  long loads() {
    return loads.get();
  }
}
