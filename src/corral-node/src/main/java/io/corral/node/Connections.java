package io.corral.node;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Sizes;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Bounds one event loop's connections that have no request under way, which the memory budget does
 * not see. It refuses no request, so the probes always get through. Use it on that event loop.
 */
final class Connections {
  private static final long BYTES_EACH = 5 * Sizes.KB;
  private static final long BYTES_EACH_WITH_TLS = 20 * Sizes.KB;

  private final long most;
  private final Pipelining pipelining;
  private final int longestRequestSeconds;

  /** Those that have yet to send a request, oldest first. */
  private final Set<HttpConnection> silent = new LinkedHashSet<>();

  /** Those that stay open after their answers. */
  private final Set<HttpConnection> kept = new HashSet<>();

  private int open;

  /** With the bytes that they may take. Pipelined requests may take a quarter as much again. */
  Connections(long bytes, boolean tls, int longestRequestSeconds) {
    this.most = bytes / (tls ? BYTES_EACH_WITH_TLS : BYTES_EACH);
    this.pipelining = new Pipelining(bytes / 4);
    this.longestRequestSeconds = longestRequestSeconds;
  }

  void onOpened(HttpConnection connection) {
    open++;
    pipelining.onOpened(connection);
    silent.add(connection);
    connection.closeHandler(
        closed -> {
          open--;
          silent.remove(connection);
          kept.remove(connection);
        });
    // After a pause, the loop hears of many connections before it reads any of their requests.
    if (open > most + most / 4 && silent.size() > most / 2) {
      HttpConnection oldest = silent.iterator().next();
      silent.remove(oldest);
      oldest.close();
    }
  }

  void onRequest(HttpServerRequest request) {
    HttpConnection connection = request.connection();
    pipelining.onRequest(connection);
    // The last quarter stays free for new ones. If they displaced the others, each request of a
    // crowd would cost a new connection.
    if (silent.remove(connection) && kept.size() < most - most / 4) {
      kept.add(connection);
    }
    if (!kept.contains(connection)) {
      request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
      connection.shutdown(longestRequestSeconds, SECONDS);
    }
  }
}
