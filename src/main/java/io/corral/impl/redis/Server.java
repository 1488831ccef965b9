package io.corral.impl.redis;

import io.corral.impl.config.RedisUrl;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** One Redis process, with a link for each lane. By itself, it is a standalone Redis. */
final class Server implements Topology {
  private static final int KEYS_AN_UNLINK = 1000;

  private final Map<Lane, Link> links = new EnumMap<>(Lane.class);
  private final Dialer dialer;
  private final RedisUrl url;

  Server(Dialer dialer, RedisUrl url) {
    this.dialer = dialer;
    this.url = url;
  }

  /** Connects every lane now, so that no first read or invalidation waits for that. */
  Server warm() {
    Arrays.stream(Lane.values()).forEach(lane -> link(lane).connect());
    return this;
  }

  Link link(Lane lane) {
    return links.computeIfAbsent(lane, absent -> new Link(dialer, url, lane));
  }

  @Override
  public Future<Response> send(Lane lane, String key, Request request) {
    return link(lane).send(request);
  }

  @Override
  public void unlink(List<String> keys) {
    for (int from = 0; from < keys.size(); from += KEYS_AN_UNLINK) {
      Request unlink = Request.cmd(Command.UNLINK);
      keys.subList(from, Math.min(keys.size(), from + KEYS_AN_UNLINK)).forEach(unlink::arg);
      link(Lane.APPEND).send(unlink);
    }
  }

  @Override
  public void close() {
    List.copyOf(links.values()).forEach(Link::close);
  }
}
