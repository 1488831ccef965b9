package io.corral.cluster.bench;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.corral.CacheOptions;
import io.corral.ClusterOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralCluster;
import io.corral.CorralOptions;
import io.corral.cluster.http.Product;
import io.corral.cluster.process.Ports;
import io.corral.cluster.process.Processes;
import io.corral.cluster.process.RedisServer;
import io.corral.cluster.process.Wait;
import io.corral.cluster.workload.SkewedKeys;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The cost of a local hit, from the key to the value, beside that of a plain Caffeine hit. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(NANOSECONDS)
@Fork(3)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 5, time = 1)
public class LocalHit {
  private static final int READS = 1 << 16;
  private static final int DISTINCT = 10_000;
  private static final List<String> KEYS = SkewedKeys.generate(READS, DISTINCT);
  private static final Duration TTL = Duration.ofHours(1);

  @Benchmark
  public @Nullable Product corral(Node node, Cursor keys) {
    return node.products.get(keys.next()).result();
  }

  @Benchmark
  public @Nullable Product caffeine(Expiring caffeine, Cursor keys) {
    return caffeine.products.getIfPresent(keys.next());
  }

  @Benchmark
  public @Nullable Product boundedCaffeine(Bounded caffeine, Cursor keys) {
    return caffeine.products.getIfPresent(keys.next());
  }

  private static Cache<String, Product> filled(Caffeine<Object, Object> builder) {
    Cache<String, Product> cache = builder.build();
    KEYS.forEach(key -> cache.put(key, new Product(key, 1)));
    return cache;
  }

  /** One thread's place in the sequence of keys. */
  @State(Scope.Thread)
  public static class Cursor {
    private final String[] keys = KEYS.toArray(String[]::new);
    private int position;

    String next() {
      return keys[position++ & (READS - 1)];
    }
  }

  /** The baseline: Caffeine with a lifetime and nothing else. */
  @State(Scope.Benchmark)
  public static class Expiring {
    final Cache<String, Product> products = filled(Caffeine.newBuilder().expireAfterWrite(TTL));
  }

  /** Caffeine with a size limit too, as Corral's local tier has. */
  @State(Scope.Benchmark)
  public static class Bounded {
    final Cache<String, Product> products =
        filled(Caffeine.newBuilder().expireAfterWrite(TTL).maximumSize(10L * DISTINCT));
  }

  /** A clustered node that renews its lease from a real Redis, with metrics on. */
  @State(Scope.Benchmark)
  public static class Node {
    private final Processes processes = new Processes("bench");
    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final Vertx vertx =
        Wait.result(
            CorralCluster.join(
                new ClusterOptions()
                    .setName(processes.directory().getFileName().toString())
                    .setPort(Ports.free())));
    private final CorralCache<Product> products;
    private final double missesWhenFilled;

    public Node() {
      CorralOptions options =
          new CorralOptions()
              .setNamespace("bench")
              .setRedis(RedisServer.start(processes).url())
              .setMeterRegistry(registry);
      products =
          Wait.result(Corral.create(vertx, options))
              .cache(
                  "product",
                  Product.class,
                  new CacheOptions().setTtl(TTL),
                  (key, load) -> Future.succeededFuture(new Product(key, 1)));
      KEYS.forEach(key -> Wait.result(products.get(key)));
      missesWhenFilled = misses();
    }

    /** Fails the run if any read in it was not a local hit. */
    @TearDown
    public void close() {
      double misses = misses() - missesWhenFilled;
      Wait.result(vertx.close());
      processes.close();
      if (misses > 0) {
        throw new IllegalStateException(misses + " reads were not local hits");
      }
    }

    private double misses() {
      return registry.get("corral.gets").functionCounters().stream()
          .filter(gets -> !"local".equals(gets.getId().getTag("source")))
          .mapToDouble(gets -> gets.count())
          .sum();
    }
  }
}
