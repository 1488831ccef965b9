package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.junit5.VertxExtension;
import io.vertx.micrometer.MicrometerMetricsFactory;
import io.vertx.micrometer.MicrometerMetricsOptions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The Java API, without Redis. */
@ExtendWith(VertxExtension.class)
class OneProcessTest {
  private final Catalog catalog = new Catalog(load -> load.tag("brand:7")).put("42", "v1");
  private Corral corral;

  @BeforeEach
  void start(Vertx vertx) {
    corral = result(Corral.create(vertx, new CorralOptions()));
  }

  @Test
  void readsLoadsOnceAndInvalidates() {
    CorralCache<String> cache = catalog.on(corral);
    Entry<String> loaded = result(cache.getEntry("42"));
    assertThat(loaded.source()).isEqualTo(Source.ORIGIN);
    assertThat(loaded.tags()).containsExactly("brand:7");
    assertThat(loaded.age().plus(loaded.remainingTtl()))
        .isBetween(Duration.ofMinutes(48), Duration.ofHours(1));
    assertThat(result(cache.getEntry("42")).source()).isEqualTo(Source.LOCAL);

    List<Supplier<Future<Void>>> ways =
        List.of(
            () -> cache.invalidate("42"),
            () -> corral.invalidateTag("brand:7"),
            cache::invalidateAll);
    for (Supplier<Future<Void>> way : ways) {
      String edited = UUID.randomUUID().toString();
      catalog.put("42", edited);
      result(way.get());
      assertThat(result(cache.get("42"))).isEqualTo(edited);
    }
    result(corral.invalidate(new Invalidation()));
    assertThat(catalog.loads()).isEqualTo(4);
  }

  @Test
  void loaderThatThrowsOrReturnsNoFutureFailsClearlyAndTheNextReadLoads() {
    CorralCache<String> cache = catalog.on(corral);
    RuntimeException thrown = new IllegalStateException("no connection");

    assertThat(
            failure(
                cache.get(
                    "42",
                    (key, load) -> {
                      throw thrown;
                    }),
                ErrorCode.LOAD_FAILED))
        .hasMessage(
            "cache product could not load \"42\": no connection (java.lang.IllegalStateException)")
        .cause()
        .isSameAs(thrown);
    assertThat(failure(cache.get("42", (key, load) -> null), ErrorCode.LOAD_FAILED))
        .hasMessageContaining("returned null, not a future");
    assertThat(failure(cache.get("42", (key, load) -> cache.get("")), ErrorCode.LOAD_FAILED))
        .hasMessageContaining("key is empty");
    assertThat(result(cache.get("42"))).isEqualTo("v1");
  }

  @Test
  void loaderThatNeverCompletesTimesOutAndTheNextReadLoads() {
    CorralCache<String> cache =
        catalog.on(corral, Catalog.options().setLoadTimeout(Duration.ofSeconds(1)));

    Future<String> stuck = cache.get("42", (key, load) -> Promise.<String>promise().future());

    assertThat(failure(stuck, ErrorCode.LOAD_TIMEOUT)).hasMessageContaining("1s, its loadTimeout");
    assertThat(result(cache.get("42"))).isEqualTo("v1");
  }

  @Test
  void retryFromInsideTheFailureHandlerLoadsAgain() {
    CorralCache<String> cache = catalog.on(corral);

    Future<String> retried =
        cache.get("42", (key, load) -> failedFuture("once")).recover(e -> cache.get("42"));

    assertThat(result(retried)).isEqualTo("v1");
  }

  @Test
  void cacheWithoutALoaderServesWhatItHoldsAndExplainsAMiss() {
    CorralCache<String> cache = corral.cache("product", String.class, Catalog.options());
    result(cache.get("42", catalog));

    assertThat(result(cache.get("42"))).isEqualTo("v1");
    assertThat(failure(cache.get("43"), ErrorCode.LOAD_FAILED)).hasMessageContaining("no loader");
  }

  @Test
  void valueThatItsCodecCannotReadBackFailsTheLoad() {
    record Holder(Runnable task) {}
    CorralCache<Holder> cache =
        corral.cache(
            "bad",
            Holder.class,
            Catalog.options(),
            (key, load) -> succeededFuture(new Holder(() -> {})));

    failure(cache.get("k"), ErrorCode.LOAD_FAILED);
  }

  @Test
  void badKeysAndTagsFailTheFutureByName() {
    CorralCache<String> cache = catalog.on(corral);

    for (String key : Arrays.asList(null, "", "é".repeat(513), "\ud800")) {
      assertThat(failure(cache.get(key), ErrorCode.BAD_REQUEST)).hasMessageStartingWith("key ");
      assertThat(failure(cache.invalidate(key), ErrorCode.BAD_REQUEST))
          .hasMessageStartingWith("key ");
    }
    assertThat(failure(corral.invalidateTag("t".repeat(257)), ErrorCode.BAD_REQUEST))
        .hasMessageContaining("256");
    assertThat(catalog.loads()).isZero();
  }

  @Test
  void tagThatComesTooLateIsAnErrorAndEndsTheValueThatLacksIt() {
    AtomicReference<Load> kept = new AtomicReference<>();
    CorralCache<String> cache = new Catalog(kept::set).on(corral);
    result(cache.get("k"));

    assertThatThrownBy(() -> kept.get().tag("late")).isInstanceOf(IllegalStateException.class);

    Await.until(() -> assertThat(result(cache.getEntry("k")).source()).isEqualTo(Source.ORIGIN));
  }

  @Test
  void refusedTagFailsTheLoadEvenIfTheLoaderGoesOn() {
    Loader<String> careless =
        (key, load) ->
            succeededFuture(key).map(value -> load.tag("").toString()).otherwise("untagged");

    assertThat(failure(catalog.on(corral).get("k", careless), ErrorCode.LOAD_FAILED))
        .hasMessageContaining("tag is empty");
  }

  @Test
  void countersGoToTheRegistryOfVertx() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Vertx measured =
        Vertx.builder()
            .with(
                new VertxOptions()
                    .setMetricsOptions(new MicrometerMetricsOptions().setEnabled(true)))
            .withMetrics(new MicrometerMetricsFactory(registry))
            .build();
    try {
      CorralCache<String> cache = catalog.on(result(Corral.create(measured, new CorralOptions())));
      catalog.hold();
      // The last key's load shows that the node has taken up the reads before it.
      List<Future<String>> reads = Stream.of("42", "42", "42", "43").map(cache::get).toList();
      catalog.awaitLoads(2);
      catalog.release();
      Await.results(reads);
      result(cache.get("42"));

      assertThat(
              registry
                  .get("corral.gets")
                  .tags("cache", "product", "source", "origin")
                  .functionCounter()
                  .count())
          .isEqualTo(4);
      assertThat(registry.get("corral.gets").tag("source", "local").functionCounter().count())
          .isOne();
      assertThat(registry.get("corral.loads").tag("outcome", "found").functionCounter().count())
          .isOne();
      assertThat(registry.get("corral.prevented.stampede").functionCounter().count()).isEqualTo(2);
    } finally {
      result(measured.close());
    }
  }

  @Test
  void readAfterVertxHasClosedFailsItsFutureAndDoesNotThrow() {
    Vertx closing = Vertx.vertx();
    CorralCache<String> cache =
        new Catalog().on(result(Corral.create(closing, new CorralOptions())));
    result(cache.get("42"));
    result(closing.close());

    Await.until(() -> assertThat(cache.get("43").failed()).isTrue());
  }
}
