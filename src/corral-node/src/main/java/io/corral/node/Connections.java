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
        CountingDecoder.install(
            connection,
            (bytes, inBody) -> onUnfinished(connection, bytes, inBody),
            () -> weighAgain(connection));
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
    if (!mayStay || !keep(connection)) {
      request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
      connection.shutdown(longestRequestSeconds, SECONDS);
      // A pipelined request may have been read while its connection was still kept.
      CountingDecoder.reportAgain(connection);
    }
  }

  /** One that is not kept would otherwise count nowhere while its body fails to end. */
  private void onUnfinished(HttpConnection connection, long bytes, boolean inBody) {
    unfinished.hold(
        connection, bytes + (inBody && !kept.containsKey(connection) ? sizeOf(connection) : 0));
  }

  private void weighAgain(HttpConnection connection) {
    if (kept.containsKey(connection) && !keep(connection)) {
      connection.shutdown(longestRequestSeconds, SECONDS);
    }
  }

  /** Returns false if there is no room for the connection as it is now. */
  private boolean keep(HttpConnection connection) {
    forget(connection);
    long bytes = sizeOf(connection);
    // The last quarter stays free for new ones. If they displaced the others, each request of a
    // crowd would cost a new connection.
    if (keptBytes + bytes > (most - most / 4) * bytesEach) {
      return false;
    }
    kept.put(connection, bytes);
    keptBytes += bytes;
    return true;
  }

  private long sizeOf(HttpConnection connection) {
    return bytesEach + Math.max(0, CountingDecoder.bufferOf(connection) - ORDINARY_BUFFER);
  }

  private void forget(HttpConnection connection) {
    keptBytes -= requireNonNullElse(kept.remove(connection), 0L);
  }
}
