package io.corral;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.corral.impl.config.Fields;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.corral.testing.TestCluster;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The meters against what a test's own origin, clients and Redis saw. */
class MetricsTest {
  @RegisterExtension final TestCluster cluster = new TestCluster("--appendonly", "yes");

  private final List<MeterRegistry> registries = new ArrayList<>();
  private final Catalog catalog = new Catalog();

  @Test
  void countersEqualWhatTheClientsTheOriginAndRedisSaw() {
    List<Corral> nodes = start(3);
    List<CorralCache<String>> caches = nodes.stream().map(catalog::on).toList();
    IntStream.range(0, 40).forEach(i -> catalog.put("k" + i, "v"));
    Random random = new Random(1);
    Map<Source, Long> seen = new EnumMap<>(Source.class);
    for (int round = 0; round < 30; round++) {
      List<Future<Entry<String>>> reads =
          IntStream.range(0, 200)
              .mapToObj(i -> caches.get(i % 3).getEntry("k" + random.nextInt(50)))
              .toList();
      Await.results(reads).forEach(entry -> seen.merge(entry.source(), 1L, Long::sum));
      Await.result(
          round % 3 == 0 ? nodes.get(1).invalidateTag("tag") : caches.get(0).invalidateAll());
    }

    for (Source source : Source.values()) {
      assertThat(count("corral.gets", "source", Fields.spelling(source)))
          .isEqualTo(seen.getOrDefault(source, 0L));
    }
    long local = seen.get(Source.LOCAL);
    assertThat(count("corral.lookups", "tier", "local", "result", "hit", "operation", "get"))
        .isEqualTo(local);
    assertThat(count("corral.lookups", "tier", "local", "result", "miss")).isEqualTo(6000 - local);
    assertThat(count("corral.lookups", "tier", "redis")).isEqualTo(6000 - local);
    assertThat(count("corral.loads"))
        .isEqualTo(catalog.loads())
        .isEqualTo(count("corral.loaded.keys"));
    assertThat(timed("corral.load.duration")).isEqualTo(catalog.loads());
    assertThat(timed("corral.read.duration", "source", "origin"))
        .isEqualTo(seen.get(Source.ORIGIN));
    assertThat(count("corral.invalidations", "cache", "product", "outcome", "confirmed"))
        .isEqualTo(20);
    assertThat(timed("corral.confirmation.duration", "cache", "*")).isEqualTo(10);
    for (String command : List.of("mget", "set")) {
      assertThat(count("corral.redis.commands", "command", command))
          .isPositive()
          .isEqualTo(cluster.redis().calls(command));
    }
    Await.until(() -> assertThat(timed("corral.value.age", "source", "local")).isPositive());
  }

  @Test
  void batchesNestedReadsFailuresAndRefusalsAreToldApart() {
    Corral node = start(1).get(0);
    CorralCache<String> products =
        catalog.on(node, Catalog.options().setMaxConcurrentLoads(1).setMaxWaitQueueSize(1));
    CorralCache<String> pages =
        node.cache("page", String.class, Catalog.options(), (key, load) -> load.get(products, key));
    Await.result(products.getAll(List.of("a", "b")));
    Await.result(pages.get("a"));

    catalog.hold();
    List<Future<String>> reads = Stream.of("c", "d", "e").map(products::get).toList();
    Await.until(() -> assertThat(count("corral.failed.gets")).isOne());
    assertThat(List.of(gauge("corral.loads.running"), gauge("corral.loads.waiting")))
        .containsExactly(1.0, 1.0);
    catalog.release();
    Await.result(Future.join(reads).otherwiseEmpty());

    assertThat(count("corral.lookups", "tier", "redis", "result", "miss", "operation", "get_all"))
        .isEqualTo(2);
    assertThat(count("corral.lookups", "result", "hit", "operation", "nested")).isOne();
    assertThat(count("corral.refused.loads", "reason", "queue_full")).isOne();
    assertThat(count("corral.queued.loads")).isEqualTo(2);
  }

  @Test
  void staleAnswerAfterAWaitForAFailedLoadIsAMiss() {
    Corral node = start(1).get(0);
    CorralCache<String> products =
        catalog.put("k", "v").on(node, Catalog.options().setStaleIfError(Duration.ofHours(1)));
    Await.result(products.get("k"));
    Await.result(node.invalidate(new Invalidation().key("product", "k").soft()));

    assertThat(Await.result(products.get("k", (key, load) -> failedFuture("down")))).isEqualTo("v");
    assertThat(count("corral.gets", "source", "local")).isOne();
    assertThat(count("corral.lookups", "result", "hit")).isZero();
    assertThat(timed("corral.read.duration", "source", "fallback")).isOne();
  }

  @Test
  void gaugesFollowTheLeaseTheLocalTierAndTheBacklog() {
    Corral node = start(1).get(0);
    Database database = new Database();
    database.failWith(new IllegalStateException("down"));
    CorralCache<String> products = database.on(node, Database.behind().setLocalMaxSize(10_000));
    Await.results(IntStream.range(0, 100).mapToObj(i -> products.put("k" + i, "v")).toList());

    Await.until(() -> assertThat(gauge("corral.write.backlog")).isEqualTo(100));
    Await.until(
        () ->
            assertThat(gauge("corral.local.entries") + count("corral.local.evictions"))
                .isEqualTo(100));
    Await.until(() -> assertThat(gauge("corral.local.bytes")).isBetween(1.0, 10_000.0));
    assertThat(List.of(gauge("corral.write.backlog.age"), gauge("corral.log.horizon.age")))
        .allMatch(age -> age > 0);
    assertThat(gauge("corral.lease.held")).isOne();

    cluster.redis().kill();
    Await.failure(products.invalidate("k"), ErrorCode.UNCONFIRMED);
    Await.until(() -> assertThat(count("corral.lease.lapses")).isOne());
    assertThat(gauge("corral.lease.held")).isZero();
    assertThat(count("corral.invalidations", "outcome", "unconfirmed")).isOne();
  }

  @Test
  void tagsCountTowardsTheLocalSizeUnlessCopiesShareThem() {
    Corral node = start(1).get(0);

    for (String name : List.of("own", "shared")) {
      CorralCache<String> cache =
          node.cache(
              name,
              String.class,
              Catalog.options(),
              (key, load) -> {
                load.tag("x".repeat(200) + (name.equals("own") ? key : ""));
                return succeededFuture("v");
              });
      IntStream.range(0, 100).forEach(i -> Await.result(cache.get("k" + i)));
    }

    ToDoubleFunction<String> size =
        name -> registries.get(0).get("corral.local.bytes").tag("cache", name).gauge().value();
    Await.until(
        () ->
            assertThat(size.applyAsDouble("own") - size.applyAsDouble("shared"))
                .isGreaterThan(99 * 200.0));
  }

  @Test
  void localHitAllocatesNothing() {
    CorralCache<String> products = catalog.put("k", "v").on(start(1).get(0));
    Await.result(products.get("k"));
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int hits = 1_000_000;
    for (int i = 0; i < hits; i++) {
      products.get("k");
    }

    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < hits; i++) {
      products.get("k");
    }
    // Caffeine hands its housekeeping to a pool now and then; an object for each hit takes 16.
    assertThat((threads.getCurrentThreadAllocatedBytes() - before) / (double) hits).isLessThan(1);
    assertThat(count("corral.gets", "source", "local")).isEqualTo(2L * hits);
  }

  private List<Corral> start(int count) {
    TestCluster.vertx(count - 1);
    List<Corral> nodes = new ArrayList<>();
    for (int member = 0; member < count; member++) {
      registries.add(new SimpleMeterRegistry());
      nodes.add(cluster.start(member, cluster.options().setMeterRegistry(registries.get(member))));
    }
    return nodes;
  }

  private long count(String name, String... labels) {
    return (long)
        registries.stream()
            .flatMap(one -> one.get(name).tags(labels).functionCounters().stream())
            .mapToDouble(FunctionCounter::count)
            .sum();
  }

  private long timed(String name, String... labels) {
    return registries.stream()
        .flatMap(one -> one.find(name).tags(labels).timers().stream())
        .mapToLong(timer -> timer.count())
        .sum();
  }

  private double gauge(String name) {
    return registries.get(0).get(name).gauges().stream().mapToDouble(Gauge::value).sum();
  }
}
