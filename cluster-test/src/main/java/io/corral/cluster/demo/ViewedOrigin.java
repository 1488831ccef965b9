package io.corral.cluster.demo;

import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Stands in for the table of what each shopper has viewed, which is written behind. */
final class ViewedOrigin {
  private final Vertx vertx;
  private final Map<String, Buffer> lists = new ConcurrentHashMap<>();
  private final int port = Ports.free();
  private volatile Duration delay = Duration.ofMillis(1);

  private ViewedOrigin(Vertx vertx) {
    this.vertx = vertx;
  }

  /** Starts one that runs until {@code vertx} is closed. */
  static ViewedOrigin start(Vertx vertx) {
    ViewedOrigin origin = new ViewedOrigin(vertx);
    Wait.result(
        vertx.createHttpServer().requestHandler(origin::serve).listen(origin.port, Ports.LOOPBACK));
    return origin;
  }

  int port() {
    return port;
  }

  /** How long each request takes from now on. */
  void setDelay(Duration delay) {
    this.delay = delay;
  }

  private void serve(HttpServerRequest request) {
    request
        .body()
        .compose(body -> vertx.timer(delay).map(body))
        .onSuccess(
            body -> {
              switch (request.method().name()) {
                case "PUT" -> lists.put(request.path(), body);
                case "DELETE" -> lists.remove(request.path());
                default -> {}
              }
              request
                  .response()
                  .putHeader("Content-Type", "application/json")
                  .end(lists.getOrDefault(request.path(), Buffer.buffer("[]")));
            });
  }
}
