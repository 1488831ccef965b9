package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.testing.Catalog;
import io.corral.testing.TestCluster;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A user's tests, which move the time by hand. */
@ExtendWith(VertxExtension.class)
class ManualClockTest {
  private final ManualClock clock = ManualClock.create();
  private final Catalog catalog = new Catalog().put("42", "v1");
  private final CacheOptions options = Catalog.options().setJitter(0).setEarlyRefresh(false);
  private final List<String> written = new CopyOnWriteArrayList<>();
  private final AtomicBoolean down = new AtomicBoolean();
  private Corral corral;

  @BeforeEach
  void start(Vertx vertx) {
    corral = result(Corral.create(vertx, new CorralOptions().setClock(clock)));
  }

  @Test
  void valueExpiresAtItsTtlAndTheVeryNextReadSeesThat() {
    CorralCache<String> cache = loaded(options);
    catalog.put("42", "v2");

    clock.advance(ofHours(1).minusNanos(1));
    Entry<String> last = result(cache.getEntry("42"));
    assertThat(last.value()).isEqualTo("v1");
    assertThat(last.remainingTtl()).isEqualTo(ofNanos(1));

    clock.advance(ofNanos(1));
    assertThat(result(cache.get("42"))).isEqualTo("v2");
    assertThat(result(cache.getEntry("42")).age()).isZero();
  }

  @Test
  void staleValueAnswersUntilItsRefreshHasSettled() {
    CorralCache<String> cache = loaded(options.setStaleWhileRevalidate(ofMinutes(5)));
    catalog.put("42", "v2").hold();

    clock.advance(ofMinutes(61));
    assertThat(result(cache.getEntry("42")).stale()).isTrue();
    Future<Void> settled = clock.settle();
    catalog.awaitLoads(2);
    assertThat(result(cache.get("42"))).isEqualTo("v1");
    assertThat(settled.isComplete()).isFalse();

    catalog.release();
    result(settled);
    assertThat(result(cache.getEntry("42")))
        .returns("v2", Entry::value)
        .returns(Source.LOCAL, Entry::source);
  }

  @Test
  void softTimeoutComesWithTheClock() {
    CorralCache<String> cache =
        loaded(options.setStaleIfError(ofHours(1)).setSoftTimeout(ofNanos(100)));
    catalog.put("42", "v2").hold();
    clock.advance(ofMinutes(61));
    Future<String> read = cache.get("42");
    catalog.awaitLoads(2);

    clock.advance(ofNanos(100));

    assertThat(result(read)).isEqualTo("v1");
    catalog.release();
    result(clock.settle());
    assertThat(result(cache.get("42"))).isEqualTo("v2");
  }

  @Test
  void everyRefreshIsSeenAfterSettling() {
    CorralCache<String> cache = loaded(options.setStaleWhileRevalidate(ofMinutes(5)));
    for (int round = 2; round < 30; round++) {
      catalog.put("42", "v" + round);
      if (round % 2 == 0) {
        clock.advance(ofMinutes(61));
      } else {
        result(corral.invalidate(new Invalidation().key("product", "42").soft()));
      }
      assertThat(result(cache.get("42"))).isEqualTo("v" + (round - 1));
      result(clock.settle());
      assertThat(result(cache.get("42"))).isEqualTo("v" + round);
    }
  }

  @Test
  void readAtTheLastMomentRefreshesEarly() {
    CorralCache<String> cache = loaded(options.setEarlyRefresh(true));
    catalog.put("42", "v2");

    clock.advance(ofHours(1).minusNanos(1));
    // Each read is a draw, which fails once in twenty million times.
    IntStream.range(0, 3).forEach(read -> result(cache.get("42")));
    result(clock.settle());

    assertThat(result(cache.get("42"))).isEqualTo("v2");
  }

  @Test
  void staleIfErrorEndsWithItsWindow() {
    CorralCache<String> cache =
        corral.cache(
            "product",
            String.class,
            options.setStaleIfError(ofHours(2)),
            (key, load) -> down.get() ? failedFuture("down") : succeededFuture("v1"));
    result(cache.get("42"));
    down.set(true);

    clock.advance(ofHours(3).minusSeconds(10));
    assertThat(result(cache.getEntry("42")).stale()).isTrue();
    clock.advance(ofSeconds(10));
    failure(cache.get("42"), ErrorCode.LOAD_FAILED);
  }

  @Test
  void leaseAndCopiesOutlastAJumpOfDecades() {
    CorralCache<String> cache = loaded(options.setTtl(ofDays(20_000)));

    result(clock.advance(ofDays(3)));
    clock.advance(ofDays(18_000));

    assertThat(result(cache.getEntry("42")))
        .returns(Source.LOCAL, Entry::source)
        .returns(ofDays(18_003), Entry::age);
    assertThat(result(corral.status()).getJsonArray("recent")).isEmpty();
    catalog.put("42", "v2");
    result(cache.invalidate("42"));
    assertThat(result(cache.get("42"))).isEqualTo("v2");
  }

  @Test
  void loadTimesOutWhenItsTimeIsPassedAndNotBefore() {
    CorralCache<String> cache = catalog.on(corral, options);
    catalog.hold();

    for (int key = 0; key < 20; key++) {
      Future<?> read = key % 2 == 0 ? cache.get("k" + key) : cache.getAll(List.of("a", "k" + key));
      result(clock.advance(ofMinutes(1).minusNanos(1)));
      assertThat(read.isComplete()).isFalse();
      clock.advance(ofNanos(1));
      failure(read, ErrorCode.LOAD_TIMEOUT);
    }
  }

  @Test
  void writeTimesOutInALongJump() {
    CorralCache<String> cache = catalog.on(corral, options);
    Promise<String> slow = Promise.promise();

    Future<String> write = cache.update("42", slow::future);
    clock.advance(ofDays(1));

    failure(write, ErrorCode.WRITE_FAILED);
    // Closing would wait for it.
    slow.complete("v2");
  }

  @Test
  void reloadWaitsForTheRestOfItsInterval() {
    CorralCache<String> cache = loaded(options.setMinReloadInterval(ofSeconds(30)));
    catalog.put("42", "v2");
    result(cache.invalidate("42"));

    Future<String> read = cache.get("42");
    clock.advance(ofSeconds(30).minusMillis(1));
    result(clock.settle());
    assertThat(catalog.loads()).isOne();

    clock.advance(ofMillis(1));
    assertThat(result(read)).isEqualTo("v2");
  }

  @Test
  void queuedWriteIsDeliveredOnceAndTriedAgainAsTimePasses() {
    CorralCache<String> cache = writingBehind();
    down.set(true);
    result(cache.put("42", "v2"));
    clock.advance(ofSeconds(1));
    result(clock.settle());
    down.set(false);
    result(clock.settle());
    assertThat(written).isEmpty();

    clock.advance(ofDays(1));
    result(clock.settle());
    assertThat(written).containsExactly("v2");
  }

  @Test
  void closingDeliversTheQueueWhileTheClockStandsStill() {
    result(writingBehind().put("42", "v2"));

    result(corral.close());

    assertThat(written).containsExactly("v2");
    result(clock.advance(ofDays(1)));
    result(clock.settle());
  }

  @Test
  void callsEndWhileTheClockStandsStillThoughTheyWaitForMemory(Vertx vertx) {
    result(corral.close());
    corral =
        result(Corral.create(vertx, new CorralOptions().setClock(clock).setMaxMemory(16 << 20)));
    String large = "x".repeat(500_000);
    CorralCache<String> cache =
        corral.cache("page", String.class, options, (key, load) -> succeededFuture(large));
    result(cache.get("first"));

    List<Future<Integer>> reads =
        IntStream.range(0, 40).mapToObj(key -> cache.get("k" + key).map(String::length)).toList();

    assertThat(reads).allSatisfy(read -> assertThat(result(read)).isEqualTo(large.length()));
    result(cache.warm(List.of("a", "b")));
    result(corral.setMode(Mode.BYPASS));
    result(corral.setMode(Mode.NORMAL));
    result(cache.invalidateAll());
  }

  @Test
  void nextNodeOfTheSameVertxKeepsTheRealTime(Vertx vertx) {
    result(clock.advance(ofDays(1)));
    result(corral.close());
    corral = result(Corral.create(vertx, new CorralOptions()));
    CorralCache<String> cache = loaded(options);

    result(clock.advance(ofDays(1)));

    assertThat(result(cache.getEntry("42")).source()).isEqualTo(Source.LOCAL);
    assertThat(failure(Corral.create(vertx, new CorralOptions().setClock(clock))))
        .hasMessageStartingWith("clock differs");
  }

  @Test
  void codeThatNamesNoClockJoinsTheTestsNode(Vertx vertx) {
    corral = result(Corral.create(vertx, new CorralOptions()));
    CorralCache<String> cache = loaded(options);

    clock.advance(ofHours(1));

    assertThat(result(cache.getEntry("42")).source()).isEqualTo(Source.ORIGIN);
  }

  @Test
  void futuresCompleteOnTheCallersContext(Vertx vertx) {
    Context caller = vertx.getOrCreateContext();
    Promise<Context> ended = Promise.promise();

    caller.runOnContext(
        run ->
            clock
                .advance(ofHours(1))
                .compose(advanced -> clock.settle())
                .map(settled -> Vertx.currentContext())
                .onComplete(ended));

    assertThat(result(ended.future())).isSameAs(caller);
  }

  @Test
  void senselessUsesAreRefused() {
    CorralOptions manual = new CorralOptions().setClock(clock);
    assertThat(failure(Corral.create(TestCluster.vertx(0), manual)))
        .hasMessageStartingWith("clock is set, but Vert.x is clustered");
    assertThatThrownBy(manual.setRedis("redis://127.0.0.1")::check)
        .hasMessageStartingWith("clock and redis are both set");
    assertThatThrownBy(() -> clock.advance(ofSeconds(-1))).hasMessageContaining("at least");
    assertThatThrownBy(() -> clock.advance(ofDays(20_000))).hasMessageContaining("50 years");
  }

  private CorralCache<String> loaded(CacheOptions given) {
    CorralCache<String> cache = catalog.on(corral, given);
    assertThat(result(cache.get("42"))).isEqualTo("v1");
    return cache;
  }

  private CorralCache<String> writingBehind() {
    return corral.cache(
        "product",
        Codec.string(),
        options.setWriter(new WriterOptions().setMode(WriteMode.BEHIND)),
        catalog,
        writes -> {
          if (down.get()) {
            return failedFuture("down");
          }
          writes.forEach(write -> written.add(write.value()));
          return succeededFuture();
        });
  }
}
