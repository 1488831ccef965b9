package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.vertx.core.Deployable;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxException;
import io.vertx.core.eventbus.ReplyException;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A write that commits after its caller was told that it failed leaves no old value. */
@ExtendWith(VertxExtension.class)
class LateWritesTest {
  private final Catalog catalog = new Catalog();
  private final Promise<Void> commit = Promise.promise();
  private Vertx vertx;
  private Corral corral;

  @BeforeEach
  void start(Vertx vertx) {
    this.vertx = vertx;
    corral = result(Corral.create(vertx, new CorralOptions()));
    Stream.of("updated", "put", "removed").forEach(key -> catalog.put(key, "old"));
  }

  @Test
  void everyKindOfWriteThroughEveryKindOfWriterIsInvalidatedWhenItEnds() {
    vertx
        .eventBus()
        .consumer("save", save -> commit.future().onSuccess(done -> save.reply(new JsonObject())));
    int port =
        result(
                vertx
                    .createHttpServer()
                    .requestHandler(
                        save -> commit.future().onSuccess(done -> save.response().end()))
                    .listen(0, "127.0.0.1"))
            .actualPort();
    List<CorralCache<String>> caches =
        List.of(
            corral.cache("java", String.class, hasty(), catalog, writes -> commit.future()),
            declare("bus", JsonObject.of("address", "save")),
            declare("url", JsonObject.of("url", "http://127.0.0.1:" + port + "/{key}")));
    Stream<Future<?>> writes =
        caches.stream()
            .flatMap(
                cache ->
                    Stream.of(
                        cache.update("updated", () -> commit.future().map("new")),
                        cache.put("put", "new"),
                        cache.remove("removed")));
    writes.toList().forEach(write -> failure(write, ErrorCode.WRITE_FAILED));
    // Past 6 x loadTimeout, and past the first of the invalidations that are made in doubt.
    result(vertx.timer(1500));
    caches.forEach(cache -> assertReads(cache, "old"));

    Stream.of("updated", "put", "removed").forEach(key -> catalog.put(key, "new"));
    commit.complete();

    caches.forEach(cache -> assertReads(cache, "new"));
  }

  @Test
  void writeThatOutlivesItsVerticleIsInvalidatedWhenItEnds() {
    CorralCache<String> cache = catalog.on(corral);
    Promise<Void> begun = Promise.promise();
    Promise<String> written = Promise.promise();
    Deployable writer =
        context -> {
          cache
              .update(
                  "updated",
                  () -> {
                    begun.complete();
                    return commit.future().map("new");
                  })
              .onComplete(written);
          return begun.future();
        };
    result(vertx.undeploy(result(vertx.deployVerticle(writer))));
    failure(written.future(), ErrorCode.WRITE_FAILED);
    assertThat(result(cache.get("updated"))).isEqualTo("old");

    catalog.put("updated", "new");
    commit.complete();

    Await.until(() -> assertThat(result(cache.get("updated"))).isEqualTo("new"));
  }

  static Stream<Throwable> waysToGiveUp() {
    return Stream.of(
        new TimeoutException(),
        new ReplyException(ReplyFailure.TIMEOUT, "Timed out after waiting 100(ms) for a reply"),
        new IllegalStateException(new SQLTimeoutException()),
        new UncheckedIOException(new IOException("Broken pipe")),
        new VertxException("Connection was closed"));
  }

  @ParameterizedTest
  @MethodSource("waysToGiveUp")
  void writeThatItsOwnClientGaveUpIsInvalidatedAgain(Throwable gaveUp) {
    CorralCache<String> cache = catalog.on(corral);
    failure(cache.update("updated", () -> failedFuture(gaveUp)), ErrorCode.WRITE_FAILED);
    assertThat(result(cache.get("updated"))).isEqualTo("old");

    catalog.put("updated", "new");

    Await.until(() -> assertThat(result(cache.get("updated"))).isEqualTo("new"));
  }

  @Test
  void queuedWriteThatLandsAfterALaterOneIsInvalidated() {
    CorralCache<String> cache =
        corral.cache(
            "product",
            String.class,
            hasty().setWriter(new WriterOptions().setMode(WriteMode.BEHIND)),
            catalog,
            new Writer<>() {
              private boolean first = true;

              @Override
              public Future<?> write(List<Write<String>> writes) {
                Future<Void> turn = first ? commit.future() : succeededFuture();
                first = false;
                return turn.map(come -> catalog.put("put", writes.get(0).value()));
              }
            });
    result(cache.put("put", "first"));
    result(cache.put("put", "second"));
    Await.until(() -> assertThat(result(catalog.load("put", null))).isEqualTo("second"));
    assertThat(result(cache.get("put"))).isEqualTo("second");

    commit.complete();

    Await.until(() -> assertThat(result(cache.get("put"))).isEqualTo("first"));
  }

  private CorralCache<String> declare(String name, JsonObject writer) {
    return corral.cache(
        name, String.class, new CacheOptions(hasty().toJson().put("writer", writer)), catalog);
  }

  private static CacheOptions hasty() {
    return Catalog.options().setLoadTimeout(Duration.ofMillis(100));
  }

  /** On a busy machine, a load can take longer than its 100 ms too. */
  private static void assertReads(CorralCache<String> cache, String value) {
    for (String key : List.of("updated", "put", "removed")) {
      Await.until(() -> assertThat(result(cache.get(key).otherwise("timed out"))).isEqualTo(value));
    }
  }
}
