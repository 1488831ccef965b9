package io.corral.node;

import static io.corral.node.CountingDecoder.HEADER_BYTES;
import static io.corral.node.CountingDecoder.LINE_BYTES;

import io.corral.CacheOptions;
import io.corral.CorralOptions;
import io.corral.ErrorCode;
import io.corral.impl.web.Problem;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One event loop's share of the HTTP port. Undeploying it lets the requests under way finish. */
final class HttpVerticle extends VerticleBase {
  static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(10);

  private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(5);

  private final NodeFile file;
  private final NodeRoutes routes;
  private final IntConsumer onListening;
  private @Nullable HttpServer server;

  HttpVerticle(NodeFile file, NodeRoutes routes, IntConsumer onListening) {
    this.file = file;
    this.routes = routes;
    this.onListening = onListening;
  }

  @Override
  public Future<?> start() {
    HttpOptions http = file.http();
    HttpServerOptions options =
        new HttpServerOptions()
            // HTTP/2 enforces its limits by resetting the stream, with no error to read.
            .setHttp2ClearTextEnabled(false)
            // Netty's handler for this also closes a connection with over 128 requests in one read.
            .setPerMessageWebSocketCompressionSupported(true)
            .setIdleTimeout(idleSeconds(file.corral()));
    if (http.keyCert() != null) {
      options.setSsl(true).setUseAlpn(false).setKeyCertOptions(http.keyCert());
    }
    // The node has the JVM to itself, and its memory budget leaves most of the heap free.
    Connections connections =
        new Connections(
            Runtime.getRuntime().maxMemory() / 4 / context.getInstanceCount(),
            http.keyCert() != null,
            options.getIdleTimeout());
    Router router = routes.router(vertx);
    server =
        vertx
            .createHttpServer(options)
            .connectionHandler(connections::onOpened)
            .requestHandler(
                request -> {
                  connections.onRequest(request);
                  router.handle(request);
                })
            .invalidRequestHandler(HttpVerticle::refuse);
    SocketAddress address =
        http.port() == 0
            ? SocketAddress.sharedRandomPort(1, http.host())
            : SocketAddress.inetSocketAddress(http.port(), http.host());
    return server
        .listen(address)
        .onSuccess(listening -> onListening.accept(listening.actualPort()));
  }

  @Override
  public Future<?> stop() {
    return server == null ? Future.succeededFuture() : server.shutdown(DRAIN_TIMEOUT);
  }

  /** A connection is idle, too, while its request waits for a permit and then for a load. */
  private static int idleSeconds(CorralOptions corral) {
    Duration longestWait = corral.getConfirmTimeout();
    for (CacheOptions cache : corral.getCaches().values()) {
      Duration read = cache.getLoadTimeout().multipliedBy(2);
      longestWait = read.compareTo(longestWait) > 0 ? read : longestWait;
    }
    return (int) Math.min(Integer.MAX_VALUE, IDLE_TIMEOUT.plus(longestWait).toSeconds());
  }

  private static void refuse(HttpServerRequest request) {
    request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
    HttpConnection connection = request.connection();
    problemOf(request.decoderResult().cause())
        .send(request.response())
        .onComplete(sent -> connection.close());
  }

  private static Problem problemOf(Throwable cause) {
    if (cause instanceof TooLongHttpLineException) {
      return Problem.of(
          ErrorCode.TOO_LARGE,
          "the request line is longer than " + LINE_BYTES + " bytes; a key has at most 1024");
    }
    return cause instanceof TooLongHttpHeaderException
        ? Problem.of(ErrorCode.TOO_LARGE, "the headers are longer than " + HEADER_BYTES + " bytes")
        : Problem.of(ErrorCode.BAD_REQUEST, "the request is not well-formed HTTP");
  }
}
