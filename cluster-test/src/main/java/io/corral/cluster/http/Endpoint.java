package io.corral.cluster.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import java.net.URLEncoder;

/** An HTTP server on loopback, as its clients see it. Any status but 2xx fails the call. */
public final class Endpoint {
  /** A successful answer. */
  public record Reply(MultiMap headers, Buffer body) {}

  /** Enough that callers who start together do not queue in the client. */
  private static final int CONNECTIONS = 128;

  private final HttpClient client;
  private final int port;

  public Endpoint(Vertx vertx, int port) {
    this.client = vertx.createHttpClient(new PoolOptions().setHttp1MaxSize(CONNECTIONS));
    this.port = port;
  }

  /** Writes text as one segment of a path. */
  public static String segment(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  public String url(String path) {
    return "http://" + Ports.LOOPBACK + ":" + port + path;
  }

  public Future<Reply> get(String path) {
    return send(HttpMethod.GET, path);
  }

  public Future<Reply> send(HttpMethod method, String path) {
    return send(method, path, Buffer.buffer());
  }

  public Future<Reply> send(HttpMethod method, String path, Buffer body) {
    return client
        .request(method, port, Ports.LOOPBACK, path)
        .compose(request -> request.send(body).compose(response -> read(method, path, response)))
        .timeout(Wait.TIMEOUT.toSeconds(), SECONDS);
  }

  private Future<Reply> read(HttpMethod method, String path, HttpClientResponse response) {
    int status = response.statusCode();
    return response
        .body()
        .map(
            body -> {
              if (status / 100 != 2) {
                throw new IllegalStateException(
                    method + " " + url(path) + " answered " + status + ": " + body);
              }
              return new Reply(response.headers(), body);
            });
  }
}
