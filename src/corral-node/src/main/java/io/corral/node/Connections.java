package io.corral.node;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Sizes;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Bounds one event loop's connections that have no request under way, which the memory budget does
 * not see. It refuses no request, so the probes always get through. Use it on that event loop.
 */
final class Connections {
  private static final long BYTES_EACH = 5 * Sizes.KB;
  private static final long BYTES_EACH_WITH_TLS = 20 * Sizes.KB;

  /** Those two include so much for the decoder's buffer. */
  private static final long ORDINARY_BUFFER = Sizes.KB;

  private final long bytesEach;
  private final long most;
  private final UnfinishedRequests unfinished;
  private final Pipelining pipelining;
  private final int longestRequestSeconds;

  /** Those that have yet to send a request, oldest first. */
  private final Set<HttpConnection> silent = new LinkedHashSet<>();

  /** Those that stay open after their answers, with the bytes of each. */
  private final Map<HttpConnection, Long> kept = new HashMap<>();

  private long keptBytes;
  private int open;

  /**
   * With the bytes that they may take. Unfinished and pipelined requests may each take a quarter as
   * much again.
   */
  Connections(long bytes, boolean tls, int longestRequestSeconds) {
    this.bytesEach = tls ? BYTES_EACH_WITH_TLS : BYTES_EACH;
    this.most = bytes / bytesEach;
    this.unfinished = new UnfinishedRequests(bytes / 4);
    this.pipelining = new Pipelining(bytes / 4);
    this.longestRequestSeconds = longestRequestSeconds;
  }

  void onOpened(HttpConnection connection) {
    open++;
    CountingDecoder decoder =
        CountingDecoder.install(connection, bytes -> unfinished.hold(connection, bytes));
    pipelining.onOpened(connection, decoder);
    silent.add(connection);
    connection.closeHandler(
        closed -> {
          open--;
          silent.remove(connection);
          forget(connection);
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
    boolean mayStay = silent.remove(connection) || kept.containsKey(connection);
    forget(connection);
    long bytes = bytesEach + Math.max(0, CountingDecoder.bufferOf(connection) - ORDINARY_BUFFER);
    // The last quarter stays free for new ones. If they displaced the others, each request of a
    // crowd would cost a new connection.
    if (mayStay && keptBytes + bytes <= (most - most / 4) * bytesEach) {
      kept.put(connection, bytes);
      keptBytes += bytes;
    } else {
      request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
      connection.shutdown(longestRequestSeconds, SECONDS);
    }
  }

  private void forget(HttpConnection connection) {
    keptBytes -= requireNonNullElse(kept.remove(connection), 0L);
  }
}
