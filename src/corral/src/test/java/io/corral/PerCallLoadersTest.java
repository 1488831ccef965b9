package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static io.vertx.core.Future.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Status;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The loader of one call runs only during that call. */
@ExtendWith(VertxExtension.class)
class PerCallLoadersTest {
  private final Catalog catalog = new Catalog().put("42", "v1");
  private Vertx vertx;
  private Corral corral;

  @BeforeEach
  void start(Vertx vertx) {
    this.vertx = vertx;
    corral = result(Corral.create(vertx, new CorralOptions()));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 60})
  void noRefreshUsesTheLoaderOfACallThatHasEnded(int staleSeconds) {
    CorralCache<String> cache =
        declare(
            Catalog.options()
                .setTtl(Duration.ofMillis(60))
                .setStaleWhileRevalidate(Duration.ofSeconds(staleSeconds)));
    AtomicInteger loads = new AtomicInteger();
    AtomicInteger late = new AtomicInteger();

    while (loads.get() < 6) {
      AtomicBoolean ended = new AtomicBoolean();
      Loader<String> loader =
          (key, load) ->
              vertx
                  .timer(5)
                  .map(
                      queried -> {
                        late.addAndGet(ended.get() ? 1 : 0);
                        return "v" + loads.incrementAndGet();
                      });
      result(cache.get("42", loader));
      ended.set(true);
    }

    assertThat(late).hasValue(0);
  }

  @Test
  void oneCallWaitsToRefreshAStaleValueAndTheOthersGetItAtOnce() {
    CorralCache<String> cache = withStaleValue();
    catalog.put("42", "v2").hold();

    Future<String> refreshing = cache.get("42", catalog);
    catalog.awaitLoads(2);
    assertThat(result(cache.get("42", catalog))).isEqualTo("v1");
    catalog.release();

    assertThat(result(refreshing)).isEqualTo("v2");
  }

  @Test
  void callWhoseRefreshFailsGetsTheStaleValue() {
    assertThat(result(withStaleValue().get("42", (key, load) -> failedFuture("down"))))
        .isEqualTo("v1");
  }

  @Test
  void loaderThatWaitedForAPermitIsNotCalledOnceItsCallHasFailed() {
    CorralCache<String> cache = declare(Catalog.options().setMaxConcurrentLoads(1));
    catalog.hold();
    cache.get("first", catalog);
    Future<String> queued = cache.get("second", catalog);
    Await.until(() -> assertThat(Status.cache(corral).getInteger("waitingLoads")).isOne());

    result(corral.close());
    failure(queued, ErrorCode.OVERLOADED);
    catalog.release();

    result(vertx.timer(200));
    assertThat(catalog.loads()).isOne();
  }

  private CorralCache<String> withStaleValue() {
    CorralCache<String> cache =
        declare(Catalog.options().setStaleWhileRevalidate(Duration.ofHours(1)));
    result(cache.get("42", catalog));
    result(corral.invalidate(new Invalidation().key("product", "42").soft()));
    return cache;
  }

  private CorralCache<String> declare(CacheOptions options) {
    return corral.cache("product", String.class, options);
  }
}
