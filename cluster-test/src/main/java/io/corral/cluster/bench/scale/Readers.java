package io.corral.cluster.bench.scale;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.sun.management.ThreadMXBean;
import io.corral.CorralCache;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Threads that read a cycle of keys as fast as they can, and check the sum of what they get. */
final class Readers {
  /** One pass over the keys, which returns the sum of the values' cents. */
  interface Pass {
    long over(String[] keys);
  }

  /** What one read cost a thread. */
  record Cost(double nanos, double bytes) {}

  private final String[] keys;
  private final long sum;
  private final Duration time;

  Readers(List<String> keys, Duration time) {
    this.keys = keys.toArray(String[]::new);
    this.sum = keys.stream().mapToLong(key -> Kind.Item.of(key).cents()).sum();
    this.time = time;
  }

  // Each kind of pass has its own loop, so that the compiler sees one kind of call in it.

  static Pass corral(CorralCache<Kind.Item> cache) {
    return keys -> {
      long cents = 0;
      for (String key : keys) {
        cents += valueOf(cache.get(key)).cents();
      }
      return cents;
    };
  }

  /** Over a Caffeine with {@code expireAfterWrite} that holds these keys. */
  static Pass caffeine(List<String> held) {
    Cache<String, Kind.Item> cache = Caffeine.newBuilder().expireAfterWrite(Kind.TTL).build();
    held.forEach(key -> cache.put(key, Kind.Item.of(key)));
    return keys -> {
      long cents = 0;
      for (String key : keys) {
        cents += requireNonNull(cache.getIfPresent(key)).cents();
      }
      return cents;
    };
  }

  static <V> V valueOf(Future<V> read) {
    return read.succeeded() ? read.result() : Wait.result(read);
  }

  /** The mean over the threads. */
  Cost run(int threads, Pass pass) {
    List<CompletableFuture<Cost>> running = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      running.add(
          CompletableFuture.supplyAsync(() -> read(pass), task -> new Thread(task).start()));
    }
    List<Cost> costs =
        running.stream().map(cost -> Wait.result(Future.fromCompletionStage(cost))).toList();
    return new Cost(
        costs.stream().mapToDouble(Cost::nanos).sum() / threads,
        costs.stream().mapToDouble(Cost::bytes).sum() / threads);
  }

  private Cost read(Pass pass) {
    ThreadMXBean thread = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
    long allocated = thread.getCurrentThreadAllocatedBytes();
    long start = System.nanoTime();
    double reads = 0;
    do {
      if (pass.over(keys) != sum) {
        throw new IllegalStateException("a read returned another key's value");
      }
      reads += keys.length;
    } while (System.nanoTime() - start < time.toNanos());
    return new Cost(
        (System.nanoTime() - start) / reads,
        (thread.getCurrentThreadAllocatedBytes() - allocated) / reads);
  }
}
