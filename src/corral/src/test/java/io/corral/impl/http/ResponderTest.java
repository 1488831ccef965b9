package io.corral.impl.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.HttpCaching;
import io.corral.Invalidation;
import io.corral.Mode;
import io.corral.Source;
import io.corral.edge.Edge;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Ports;
import io.corral.testing.Visitor;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.ThreadingModel;
import io.vertx.core.Vertx;
import io.vertx.core.http.Cookie;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.VertxInternal;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@code respond}, in a user's own handler. */
@ExtendWith(VertxExtension.class)
class ResponderTest {
  private final Catalog catalog = new Catalog(load -> load.tag("brand:7")).put("42", "kettle");
  private Consumer<HttpServerRequest> whileRendering = request -> {};
  private Corral corral;
  private CorralCache<String> pages;
  private Visitor visitor;

  @BeforeEach
  void start(Vertx vertx) {
    corral =
        Await.result(
            Corral.create(
                vertx,
                new CorralOptions().addEdge(Edge.varnish("http://127.0.0.1:" + Ports.free()))));
    CacheOptions options =
        Catalog.options()
            .setStaleWhileRevalidate(Duration.ofMinutes(1))
            .setHttp(new HttpCaching().setEdgeTtl(Duration.ofMinutes(1)));
    CorralCache<String> products = catalog.on(corral, options);
    pages = corral.cache("page", String.class, options, (key, load) -> load.get(products, key));
    HttpServer server =
        vertx
            .createHttpServer()
            .requestHandler(
                request -> {
                  String key = request.path().substring(1);
                  Future<Void> sent =
                      request.query() != null
                          ? products.respond(request, key)
                          : pages.respond(
                              request,
                              key,
                              "text/html",
                              name -> {
                                whileRendering.accept(request);
                                return "<p>" + name;
                              });
                  sent.onFailure(failure -> request.response().setStatusCode(404).end("failed"));
                });
    visitor = new Visitor(Await.result(server.listen(0, "127.0.0.1")).actualPort());
  }

  @Test
  void pageCarriesTheTagsOfItsPartsAndIsNotSentTwice() {
    Visitor.Page part = visitor.get("/42?stored");
    Visitor.Page page = visitor.get("/42");
    assertThat(List.of(part.body(), page.body())).containsExactly("kettle", "<p>kettle");
    assertThat(page.header("xkey").split(" ")).hasSize(6).contains(part.header("xkey").split(" "));

    Visitor.Page again = visitor.get("/42", "If-None-Match", "\"other\", W/" + page.header("ETag"));
    assertThat(again.status()).isEqualTo(304);
    assertThat(again.header("xkey")).isEqualTo(page.header("xkey"));
    assertThat(again.header("Cache-Control")).contains("s-maxage=60");
    assertThat(visitor.get("/42", "If-None-Match", part.header("ETag")).status()).isEqualTo(200);
  }

  @Test
  void absentValueIsA404ThatIsKeptNoLongerThanItIs() {
    Visitor.Page page = visitor.get("/none", "If-None-Match", "*");

    assertThat(page.status()).isEqualTo(404);
    assertThat(page.header("Cache-Control"))
        .matches("max-age=0, s-maxage=[12]?\\d, stale-while-revalidate=0");
  }

  @Test
  void callersOwnAnswerToAFailureIsNotStored() {
    String tooLong = "/" + "k".repeat(2000);
    whileRendering =
        request -> {
          throw new IllegalStateException("no template");
        };

    for (String path : List.of(tooLong, tooLong + "?stored", "/42")) {
      Visitor.Page page = visitor.get(path);
      assertThat(page.body()).isEqualTo("failed");
      assertThat(page.header("Cache-Control")).isEqualTo("private, no-store");
    }
  }

  @Test
  void whatIsPersonalIsNotShared() {
    assertThat(visitor.get("/42", "Authorization", "Bearer t").header("Cache-Control"))
        .isEqualTo("private, no-store");
    assertThat(visitor.get("/42", "Cookie", "session=1").header("Cache-Control"))
        .isEqualTo("private, no-store");

    whileRendering = request -> request.response().addCookie(Cookie.cookie("session", "1"));
    assertThat(visitor.get("/42").header("Cache-Control")).isEqualTo("private, no-store");
  }

  @Test
  void valueThatIsInvalidatedBeforeItsHeadersAreWrittenIsNotStored(Vertx vertx) {
    // Any other caller could be given the event loop that waits here, and never hear the outcome.
    Context worker =
        ((VertxInternal) vertx).contextBuilder().withThreadingModel(ThreadingModel.WORKER).build();
    whileRendering =
        request -> {
          CompletableFuture<Void> confirmed = new CompletableFuture<>();
          worker.runOnContext(
              now -> corral.invalidateTag("brand:7").onSuccess(confirmed::complete));
          confirmed.join();
        };

    Visitor.Page page = visitor.get("/42");
    assertThat(page.header("Cache-Control")).isEqualTo("private, no-store");
    assertThat(page.header("xkey")).isNull();
  }

  @Test
  void staleOrBypassedValueIsNotStored() {
    String etag = visitor.get("/42?stored").header("ETag");
    Await.result(corral.invalidate(new Invalidation().tag("brand:7").soft()));
    Visitor.Page stale = visitor.get("/42?stored", "If-None-Match", etag);
    assertThat(stale.status()).isEqualTo(200);
    assertThat(stale.header("Cache-Status")).contains("ttl=-");
    assertThat(stale.header("Cache-Control")).isEqualTo("private, no-store");

    Await.result(corral.setMode(Mode.BYPASS));
    assertThat(visitor.get("/42").header("Cache-Control")).isEqualTo("private, no-store");
  }

  @Test
  void cacheStatusIsAHitOrAForwardWithATtlThatIsNegativeFromTheFirstStaleMoment() {
    assertThat(Responder.cacheStatus(Source.PEER, null))
        .isEqualTo("corral; fwd=uri-miss; collapsed; detail=peer");
    assertThat(Responder.cacheStatus(Source.LOCAL, Duration.ZERO))
        .isEqualTo("corral; hit; ttl=-1; detail=local");
    assertThat(Responder.cacheStatus(Source.REDIS, Duration.ofMillis(2500)))
        .isEqualTo("corral; hit; ttl=-3; detail=redis");
  }
}
