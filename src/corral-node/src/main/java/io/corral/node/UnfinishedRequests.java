package io.corral.node;

import io.corral.impl.vertx.Internals;
import io.vertx.core.http.HttpConnection;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Bounds what is held for the requests that one event loop's clients have begun and not yet ended.
 * The oldest is dropped first. Use it on that event loop.
 */
final class UnfinishedRequests {
  private final long most;

  /** The bytes of each, oldest first. */
  private final Map<HttpConnection, Long> requests = new LinkedHashMap<>();

  private long total;

  /** With the bytes that they may take. */
  UnfinishedRequests(long bytes) {
    this.most = bytes;
  }

  /** Sets what the connection's request holds. That is 0 once it has ended. */
  void hold(HttpConnection connection, long bytes) {
    Long before = bytes == 0 ? requests.remove(connection) : requests.put(connection, bytes);
    total += bytes - (before == null ? 0 : before);
    while (total > most) {
      Map.Entry<HttpConnection, Long> oldest = requests.entrySet().iterator().next();
      total -= oldest.getValue();
      requests.remove(oldest.getKey());
      Internals.abort(oldest.getKey());
    }
  }
}
