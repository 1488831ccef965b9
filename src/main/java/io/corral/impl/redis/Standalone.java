package io.corral.impl.redis;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.config.RedisUrl;
import io.vertx.core.Future;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;

/** One primary at one address. */
final class Standalone implements Topology {
  private final Server server;
  private final long overlap;

  Standalone(Dialer dialer, RedisUrl url, long overlap) {
    this.server = new Server(dialer, url).warm(Lane.SYNC, Lane.APPEND, Lane.ENTRIES);
    this.overlap = overlap;
  }

  RedisUrl url() {
    return server.url();
  }

  @Override
  public Future<Response> send(Lane lane, String key, Request request) {
    return server.send(lane, request);
  }

  @Override
  public Future<Long> failoverOverlap() {
    return succeededFuture(overlap);
  }

  @Override
  public void close() {
    server.close();
  }
}
