package io.corral.node;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Sizes;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * Bounds one event loop's connections that have no request under way, which the memory budget does
 * not see. It refuses no request, so the probes always get through. Use it on that event loop.
 */
final class Connections {
  private static final long BYTES_EACH = 5 * Sizes.KB;
  private static final long BYTES_EACH_WITH_TLS = 20 * Sizes.KB;

  /** After a pause, the loop hears of many connections before it reads any of their requests. */
  private static final long TIME_TO_ASK = SECONDS.toNanos(2);

  private final long most;
  private final int longestRequestSeconds;

  private final LongSupplier nanoTime;

  /** Those that have yet to send a request, oldest first, with when each was opened. */
  private final Map<HttpConnection, Long> silent = new LinkedHashMap<>();

  private int open;

  /** With the bytes that they may take. */
  Connections(long bytes, boolean tls, int longestRequestSeconds, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.most = bytes / (tls ? BYTES_EACH_WITH_TLS : BYTES_EACH);
    this.longestRequestSeconds = longestRequestSeconds;
  }

  void onOpened(HttpConnection connection) {
    open++;
    long now = nanoTime.getAsLong();
    silent.put(connection, now);
    connection.closeHandler(
        closed -> {
          open--;
          silent.remove(connection);
        });
    if (open > most && silent.size() > most / 4) {
      Map.Entry<HttpConnection, Long> first = silent.entrySet().iterator().next();
      HttpConnection oldest = first.getKey();
      if (now - first.getValue() > TIME_TO_ASK || open > most + most / 4) {
        silent.remove(oldest);
        oldest.close();
      }
    }
  }

  void onRequest(HttpServerRequest request) {
    silent.remove(request.connection());
    // The last quarter stays free for new ones.
    if (open > most - most / 4) {
      request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
      request.connection().shutdown(longestRequestSeconds, SECONDS);
    }
  }
}
