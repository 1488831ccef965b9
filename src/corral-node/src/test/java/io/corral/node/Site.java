package io.corral.node;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** An origin on loopback. Unless told otherwise, it answers with the URI that it was asked for. */
final class Site {
  private final Map<String, Handler<HttpServerRequest>> pages = new ConcurrentHashMap<>();
  private final List<String> asked = new CopyOnWriteArrayList<>();
  private final int port;

  Site(Vertx vertx) {
    port =
        Await.result(vertx.createHttpServer().requestHandler(this::serve).listen(0, "127.0.0.1"))
            .actualPort();
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  void on(String uri, Handler<HttpServerRequest> page) {
    pages.put(uri, page);
  }

  /** Leaves a request for this URI to the test to answer. */
  CompletableFuture<HttpServerResponse> hold(String uri) {
    CompletableFuture<HttpServerResponse> held = new CompletableFuture<>();
    on(uri, request -> assertThat(held.complete(request.response())).isTrue());
    return held.orTimeout(60, SECONDS);
  }

  long requests(String uri) {
    return asked.stream().filter(uri::equals).count();
  }

  private void serve(HttpServerRequest request) {
    asked.add(request.uri());
    pages.getOrDefault(request.uri(), echo -> echo.response().end(echo.uri())).handle(request);
  }
}
