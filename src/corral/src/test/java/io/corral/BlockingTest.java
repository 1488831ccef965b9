package io.corral;

import static io.corral.testing.Await.result;
import static io.corral.testing.Catalog.options;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(VertxExtension.class)
class BlockingTest {
  /** More than Vert.x has workers. */
  private static final int LIMIT = 50;

  private final CacheOptions limited = options().setMaxConcurrentLoads(LIMIT);
  private final CountDownLatch gate = new CountDownLatch(1);
  private final AtomicInteger running = new AtomicInteger();
  private final AtomicInteger most = new AtomicInteger();
  private Corral corral;

  @BeforeEach
  void start(Vertx vertx) {
    corral = result(Corral.create(vertx, new CorralOptions()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"get", "put", "update"})
  void callsOverlapUpToTheCachesOwnLimit(String way) {
    Loader<String> loader = Loader.blocking((key, load) -> block(key));
    CorralCache<String> cache =
        corral.cache("row", String.class, limited, loader, Writer.blocking(writes -> block("")));
    List<Future<?>> calls = new ArrayList<>();
    for (int i = 0; i < 3 * LIMIT; i++) {
      String key = "k" + i;
      calls.add(
          switch (way) {
            case "get" -> cache.get(key);
            case "put" -> cache.put(key, key);
            default -> cache.update(key, loader);
          });
    }
    Await.until(() -> assertThat(running).hasValue(LIMIT));
    gate.countDown();

    result(Future.all(calls));
    assertThat(most).hasValue(LIMIT);
  }

  @Test
  void batchIsOneCallThatCanTagItsKeys() {
    List<Set<String>> calls = new CopyOnWriteArrayList<>();
    CorralCache<String> cache =
        corral.cache(
            "row",
            String.class,
            limited,
            BatchLoader.blocking(
                (keys, loads) -> {
                  calls.add(Set.copyOf(keys));
                  loads.apply("a").tag("sale");
                  return Map.of("a", "A");
                }));

    assertThat(result(cache.getAll(List.of("a", "b")))).isEqualTo(Map.of("a", "A"));
    assertThat(calls).containsExactly(Set.of("a", "b"));
    assertThat(result(cache.getEntry("a")).tags()).containsExactly("sale");
  }

  @Test
  void checkedExceptionIsTheCause() {
    SQLException thrown = new SQLException("no such table");
    CorralCache<String> cache =
        corral.cache(
            "row",
            String.class,
            limited,
            Loader.blocking(
                (key, load) -> {
                  throw thrown;
                }),
            Writer.blocking(
                writes -> {
                  throw thrown;
                }));

    assertThat(Await.failure(cache.get("a"), ErrorCode.LOAD_FAILED).getCause()).isSameAs(thrown);
    assertThat(Await.failure(cache.put("a", "A"), ErrorCode.WRITE_FAILED).getCause())
        .isSameAs(thrown);
  }

  @Test
  void loadersCodeSurvivesAFutureOfTheJdk() {
    CompletableFuture<String> call =
        CompletableFuture.failedFuture(new LoadException("FORBIDDEN", "no"));
    CorralCache<String> cache =
        corral.cache("row", String.class, limited, Loader.blocking((key, load) -> call.get()));

    assertThat(Await.failure(cache.get("a"), ErrorCode.LOAD_FAILED).loaderFailure().code())
        .isEqualTo("FORBIDDEN");
  }

  @Test
  void threadIsVirtualWhereTheJdkHasThose() {
    CorralCache<String> cache =
        corral.cache(
            "row",
            String.class,
            limited,
            Loader.blocking((key, load) -> "" + Thread.currentThread()));

    assertThat(result(cache.get("a")))
        .contains(Runtime.version().feature() >= 21 ? "VirtualThread" : "corral-blocking");
  }

  @Test
  void loadsThatWaitForAnotherCacheKeepTheirPermitsAndSoTakeNoMoreThreads() {
    Catalog catalog = new Catalog().put("lamp", "40");
    CorralCache<String> prices = catalog.on(corral);
    CorralCache<String> pages =
        corral.cache(
            "page",
            String.class,
            options().setMaxConcurrentLoads(2).setLoadTimeout(Duration.ofHours(1)),
            Loader.blocking(
                (key, load) -> {
                  most.accumulateAndGet(running.incrementAndGet(), Math::max);
                  String price = prices.get(key).await();
                  running.decrementAndGet();
                  return price;
                }));

    result(pages.getAll(IntStream.range(0, 200).mapToObj(i -> "k" + i).toList()));

    assertThat(most).hasValueLessThanOrEqualTo(2);
  }

  @Test
  void loadThatWaitsForItsOwnCacheLetsItsChildHaveThePermit() {
    List<CorralCache<String>> self = new ArrayList<>();
    self.add(
        corral.cache(
            "path",
            String.class,
            options().setMaxConcurrentLoads(1).setLoadTimeout(Duration.ofSeconds(10)),
            Loader.blocking(
                (key, load) ->
                    key.length() == 1 ? key : "/" + self.get(0).get(key.substring(1)).await())));

    assertThat(result(self.get(0).get("abc"))).isEqualTo("//c");
  }

  @Test
  void writeThatFindsNoPlaceInTheQueueNeverBegins() {
    CorralCache<String> cache =
        corral.cache(
            "row",
            String.class,
            options().setMaxConcurrentLoads(1).setMaxWaitQueueSize(0),
            new Catalog(),
            Writer.blocking(writes -> block("")));
    Future<Void> first = cache.put("a", "A");
    Await.until(() -> assertThat(running).hasValue(1));

    assertThat(Await.failure(cache.put("b", "B"), ErrorCode.WRITE_FAILED))
        .hasMessageContaining("did not begin");
    gate.countDown();
    result(first);
    assertThat(most).hasValue(1);
  }

  private String block(String value) throws InterruptedException {
    most.accumulateAndGet(running.incrementAndGet(), Math::max);
    assertThat(gate.await(1, MINUTES)).isTrue();
    running.decrementAndGet();
    return value;
  }
}
