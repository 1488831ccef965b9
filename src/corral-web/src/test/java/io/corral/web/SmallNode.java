package io.corral.web;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralException;
import io.corral.CorralOptions;
import io.corral.spi.Reservation;
import io.corral.spi.RunningNode;
import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Status;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** A node with the least budget, a cache {@code product} of strings, and the routes. */
final class SmallNode {
  static final int KB = 1024;
  static final int MB = 1024 * KB;

  /** With larger buffers, the kernel would take a whole value that nobody reads. */
  static final int SOCKET_BYTES = 32 * KB;

  final Map<String, String> origin = new ConcurrentHashMap<>();
  final Corral corral;
  final Client client;
  final Router router;
  private final Vertx vertx;

  SmallNode(Vertx vertx) {
    this.vertx = vertx;
    corral = result(Corral.create(vertx, new CorralOptions().setMaxMemory(16 * MB)));
    declareProduct(corral, origin);
    router = CorralAdmin.router(corral, new AdminOptions());
    client = new Client(listen(new HttpServerOptions()));
  }

  /** Declares the cache, which loads from the map and writes to it. */
  static void declareProduct(Corral corral, Map<String, String> origin) {
    corral.cache(
        "product",
        String.class,
        options(),
        (key, load) -> succeededFuture(origin.get(key)),
        writes -> succeededFuture(origin.put(writes.get(0).key(), writes.get(0).value())));
  }

  static CacheOptions options() {
    return new CacheOptions().setTtl(Duration.ofHours(1));
  }

  /** Returns the port. */
  int listen(HttpServerOptions options) {
    return listen(options, connection -> {}, router);
  }

  int listen(
      HttpServerOptions options,
      Handler<HttpConnection> onConnection,
      Handler<HttpServerRequest> onRequest) {
    options.setSendBufferSize(SOCKET_BYTES).setReceiveBufferSize(SOCKET_BYTES);
    // With these, later versions of Netty would close a connection that pipelines many requests.
    options.setPerFrameWebSocketCompressionSupported(false);
    options.setPerMessageWebSocketCompressionSupported(false);
    HttpServer server = vertx.createHttpServer(options).connectionHandler(onConnection);
    return result(server.requestHandler(onRequest).listen(0, "127.0.0.1")).actualPort();
  }

  long held(String use) {
    return byUse().getLong(use);
  }

  long refused(String use) {
    return Status.of(corral).getJsonObject("memory").getJsonObject("refusals").getLong(use);
  }

  /** The status itself is a report. */
  void awaitNoWork() {
    Await.until(
        () ->
            assertThat(byUse().stream())
                .filteredOn(use -> !List.of("tiers", "bookkeeping").contains(use.getKey()))
                .isNotEmpty()
                .allMatch(
                    use ->
                        ((Number) use.getValue()).longValue()
                            == (use.getKey().equals("reports") ? 32 * KB : 0)));
  }

  /** Takes all the room that bodies can get, until the result is run. */
  Runnable crowd() {
    RunningNode node = RunningNode.of(corral);
    List<Reservation> taken = new ArrayList<>();
    fill(node::reserve, taken);
    fill(node.cache("product")::reserve, taken);
    return () -> taken.forEach(Reservation::close);
  }

  private static void fill(Supplier<Reservation> opener, List<Reservation> taken) {
    for (int step = MB; step >= KB; ) {
      Reservation room = opener.get();
      taken.add(room);
      try {
        room.resize(step);
      } catch (CorralException full) {
        step /= 2;
      }
    }
  }

  private JsonObject byUse() {
    return Status.of(corral).getJsonObject("memory").getJsonObject("byUse");
  }
}
