package io.corral.impl.redis;

import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.coherence.Overlap;
import io.corral.impl.config.RedisUrl;
import io.vertx.core.Future;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;

/** One primary at one address, which may come to lead to another. */
final class Standalone implements Topology {
  private final Server server;
  private final Redial redial;
  private final Overlap overlap;

  Standalone(Dialer dialer, RedisUrl url, Overlap overlap) {
    this.server = new Server(dialer, url).warm(Lane.SYNC, Lane.APPEND, Lane.ENTRIES);
    this.redial = new Redial(server);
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
  public Future<Server> primaryOf(String key) {
    return succeededFuture(server);
  }

  @Override
  public Future<Overlap> failoverOverlap() {
    return succeededFuture(overlap);
  }

  @Override
  public Future<Void> redial() {
    return overlap.longest() == 0 ? succeededFuture() : redial.run();
  }

  @Override
  public void reconnect(Link.Check check) {
    server.reconnect(check);
    server.warm(Lane.APPEND, Lane.ENTRIES);
  }

  @Override
  public void close() {
    server.close();
  }
}
