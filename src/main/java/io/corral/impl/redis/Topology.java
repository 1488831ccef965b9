package io.corral.impl.redis;

import io.vertx.core.Future;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;

/** Knows which Redis server holds a key. */
interface Topology {

  /** Sends a command about one key. The future always ends. */
  Future<Response> send(Lane lane, String key, Request request);

  /** Unlinks keys; on one server, ahead of any append that is sent later. */
  void unlink(List<String> keys);

  /** How long, in nanoseconds, a node may go on using a primary that has been deposed. */
  Future<Long> failoverOverlap();

  void close();
}
