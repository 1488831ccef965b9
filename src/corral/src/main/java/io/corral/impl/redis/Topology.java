package io.corral.impl.redis;

import io.corral.impl.coherence.Overlap;
import io.vertx.core.Future;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.function.Supplier;

/** Knows which Redis server holds a key. */
interface Topology {

  /** Sends a command about one key, or several of its slot. The future always ends. */
  Future<Response> send(Lane lane, String key, Request request);

  /** The server that has the key now. */
  Future<Server> primaryOf(String key);

  /** One command can take keys for which this is the same. */
  default int slotOf(String key) {
    return 0;
  }

  /** Equal for keys that are now on one server. The key is asked for only if there are several. */
  default Object serverOf(Supplier<String> key) {
    return this;
  }

  /** Ahead of its append, an unlink cannot remove the entry of the load that follows. */
  default Lane unlinkLane() {
    return Lane.APPEND;
  }

  Future<Overlap> failoverOverlap();

  /**
   * As {@code Log.redial}. Sentinels and Clusters name their primaries, and need not be dialled.
   */
  default Future<Void> redial() {
    return Future.succeededFuture();
  }

  /** As {@code Log.reconnect}. */
  default void reconnect(Link.Check check) {}

  /**
   * Rises with each failover, where a deposed primary can be chosen again without ever having been
   * a replica. Nothing on that server tells that it has missed another's records.
   */
  default long term() {
    return 0;
  }

  void close();
}
