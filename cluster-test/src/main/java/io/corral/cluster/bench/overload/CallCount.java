package io.corral.cluster.bench.overload;

import io.corral.testing.Wait;
import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Counts calls as they end, and keeps none of them. Any thread may call it. */
final class CallCount {
  /** Far beyond any honest delay: it only ends a hang. */
  static final Duration PATIENCE = Duration.ofMinutes(5);

  private static final int EXAMPLES = 3;

  private final AtomicLong begun = new AtomicLong();
  private final AtomicLong ended = new AtomicLong();
  private final AtomicLong answers = new AtomicLong();
  private final Map<String, Long> sources = new ConcurrentHashMap<>();
  private final Map<String, Long> errors = new ConcurrentHashMap<>();
  private final List<String> faults = new CopyOnWriteArrayList<>();

  <T> Future<T> count(Future<T> call) {
    begun.incrementAndGet();
    return call.andThen(this::onEnd);
  }

  void fault(String what) {
    if (faults.size() < EXAMPLES) {
      faults.add(what);
    }
  }

  /** Blocks until every call has ended. */
  void awaitAll() {
    awaitAll(() -> 0);
  }

  /**
   * The same, for as long as a count rises. A warm gives way to live reads, and so may take long.
   */
  void awaitAll(LongSupplier progress) {
    long before = progress.getAsLong();
    while (!await(() -> ended.get() == begun.get())) {
      long now = progress.getAsLong();
      if (now == before) {
        fault((begun.get() - ended.get()) + " calls never ended");
        return;
      }
      before = now;
    }
  }

  CallSummary outcome(long loads) {
    return new CallSummary(
        begun.get(),
        answers.get(),
        Map.copyOf(sources),
        Map.copyOf(errors),
        loads,
        List.copyOf(faults));
  }

  /** Blocks, and says whether the condition came true. */
  static boolean await(BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        return false;
      }
      Wait.pass(Duration.ofMillis(10));
    }
    return true;
  }

  private void onEnd(AsyncResult<?> result) {
    if (result.succeeded()) {
      answers.incrementAndGet();
      if (result.result() instanceof Door.Found found) {
        sources.merge(found.source(), 1L, Long::sum);
      }
    } else {
      String code = Door.codeOf(result.cause());
      errors.merge(code == null ? "without a code" : code, 1L, Long::sum);
      if (code == null) {
        fault(result.cause().toString());
      }
    }
    ended.incrementAndGet();
  }
}
