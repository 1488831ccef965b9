package io.corral.cluster.bench.overload;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.testing.Ports;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.NetClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The node's clients. Each call has a connection to itself, so none waits in a pool, where the node
 * would not feel it.
 */
final class HttpDoor implements Door {
  private static final int IDLE_CONNECTIONS = 2048;

  private final Vertx vertx;
  private final Context context;
  private final HttpClientAgent client;
  private final NetClient sockets;
  private final HttpConnectOptions node;
  private final int connections;
  private final Deque<HttpClientConnection> idle = new ArrayDeque<>();
  private final AtomicInteger busy = new AtomicInteger();

  HttpDoor(Vertx vertx, int port, int connections) {
    this.connections = connections;
    this.vertx = vertx;
    this.context = vertx.getOrCreateContext();
    // Otherwise the client would close idle connections under the calls that take them.
    this.client = vertx.createHttpClient(new HttpClientOptions().setKeepAliveTimeout(0));
    this.sockets = vertx.createNetClient();
    this.node = new HttpConnectOptions().setHost(Ports.LOOPBACK).setPort(port);
  }

  @Override
  public Future<Found> get(Shelf shelf, String key) {
    return call(HttpMethod.GET, entry(shelf, key), null, response -> read(shelf, key, response));
  }

  /** Asks for a value, and reads none of it for a time. The node may drop such a client. */
  Future<Found> getLate(Shelf shelf, String key, Duration time) {
    return call(
        HttpMethod.GET,
        entry(shelf, key),
        null,
        response -> {
          response.pause();
          Future<Found> read = read(shelf, key, response);
          vertx.setTimer(time.toMillis(), due -> response.resume());
          return read.recover(
              failure ->
                  failedFuture(
                      failure instanceof HttpClosedException || failure instanceof IOException
                          ? new Refusal("dropped")
                          : failure));
        });
  }

  /** Sends requests on one connection without a pause, reads nothing for a time, and hangs up. */
  Future<?> pipeline(Shelf shelf, String key, int requests, Duration time) {
    String request = "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n".formatted(entry(shelf, key));
    return sockets
        .connect(node.getPort(), node.getHost())
        .compose(
            socket -> {
              socket.pause().exceptionHandler(dropped -> {}).write(request.repeat(requests));
              // Closing waits for what is unsent.
              return vertx.timer(time.toMillis()).onComplete(due -> socket.close());
            });
  }

  @Override
  public Future<?> getAll(Shelf shelf, List<String> keys) {
    return call(
            HttpMethod.POST,
            "/v1/caches/" + shelf + "/get-all",
            JsonObject.of("keys", keys).toBuffer(),
            HttpClientResponse::body)
        .map(body -> body.toJsonObject().getJsonObject("values"))
        .map(
            all ->
                keys.stream().mapToInt(key -> Value.check(shelf, key, all.getString(key))).sum());
  }

  @Override
  public Future<?> warm(Shelf shelf, List<String> keys) {
    return post("/v1/caches/" + shelf + "/warm", JsonObject.of("keys", keys));
  }

  @Override
  public Future<?> put(Shelf shelf, String key) {
    Buffer value = Buffer.buffer(Value.bytes(shelf, key, 0));
    return call(HttpMethod.PUT, entry(shelf, key), value, HttpClientResponse::body);
  }

  @Override
  public Future<?> invalidate(Shelf shelf, List<String> keys) {
    return post("/v1/invalidations", JsonObject.of("keys", JsonObject.of(shelf.name(), keys)));
  }

  @Override
  public boolean isOpen() {
    return busy.get() < connections;
  }

  private Future<?> post(String path, JsonObject body) {
    return call(HttpMethod.POST, path, body.toBuffer(), HttpClientResponse::body);
  }

  private <T> Future<T> call(
      HttpMethod method,
      String path,
      @Nullable Buffer body,
      Function<HttpClientResponse, Future<T>> read) {
    Promise<T> result = Promise.promise();
    RequestOptions options = new RequestOptions().setMethod(method).setURI(path);
    if (method.equals(HttpMethod.PUT)) {
      options.putHeader("Content-Type", ShelfOrigin.TEXT);
    }
    busy.incrementAndGet();
    context.runOnContext(
        now ->
            connection()
                .compose(connection -> exchange(connection, options, body, read))
                .andThen(ended -> busy.decrementAndGet())
                .onComplete(result));
    return result.future();
  }

  private Future<HttpClientConnection> connection() {
    return idle.isEmpty()
        ? client.connect(node).onSuccess(made -> made.closeHandler(closed -> idle.remove(made)))
        : succeededFuture(idle.pop());
  }

  private <T> Future<T> exchange(
      HttpClientConnection connection,
      RequestOptions options,
      @Nullable Buffer body,
      Function<HttpClientResponse, Future<T>> read) {
    AtomicBoolean closing = new AtomicBoolean();
    return connection
        .request(options)
        .compose(request -> body == null ? request.send() : request.send(body))
        .andThen(
            head ->
                closing.set(
                    head.failed() || head.result().headers().contains("Connection", "close", true)))
        .compose(response -> response.statusCode() < 300 ? read.apply(response) : refusal(response))
        .andThen(
            ended -> {
              boolean refusedRead =
                  body == null
                      && ended.cause() instanceof Refusal refusal
                      && !"dropped".equals(refusal.getMessage());
              if ((ended.succeeded() || refusedRead)
                  && !closing.get()
                  && idle.size() < IDLE_CONNECTIONS) {
                idle.push(connection);
              } else {
                connection.close();
              }
            });
  }

  private static <T> Future<T> refusal(HttpClientResponse response) {
    return response
        .body()
        .compose(
            body -> {
              String code = body.toJsonObject().getString("code");
              return failedFuture(
                  response.statusCode() == 500 || response.statusCode() == 404
                      ? new IllegalStateException(body.toString())
                      : new Refusal(requireNonNull(code)));
            });
  }

  private static Future<Found> read(Shelf shelf, String key, HttpClientResponse response) {
    Value value = new Value(shelf, key);
    String status = String.valueOf(response.getHeader("Cache-Status"));
    String source = status.substring(status.lastIndexOf('=') + 1);
    return response.handler(value::add).end().map(ended -> new Found(value.version(), source));
  }

  private static String entry(Shelf shelf, String key) {
    return "/v1/caches/" + shelf + "/entries/" + key;
  }
}
