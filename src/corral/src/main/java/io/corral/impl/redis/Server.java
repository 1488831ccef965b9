package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;

import io.corral.impl.config.RedisUrl;
import io.vertx.core.Future;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One Redis process, with a link for each lane that is used. */
final class Server {
  private final Map<Lane, Link> links = new EnumMap<>(Lane.class);
  private final Dialer dialer;
  private final RedisUrl url;
  private @Nullable Link successor;
  private Link.Check check = Link.Check.NONE;
  private boolean failing;
  private boolean closed;

  Server(Dialer dialer, RedisUrl url) {
    this.dialer = dialer;
    this.url = url;
  }

  RedisUrl url() {
    return url;
  }

  /** Connects now, so that no first read or invalidation waits for that. */
  Server warm(Lane... lanes) {
    Arrays.stream(lanes).filter(lane -> !closed).forEach(lane -> link(lane).connect());
    return this;
  }

  Future<Response> send(Lane lane, Request request) {
    return send(lane, List.of(request));
  }

  /** As {@link Link#send(List)}. */
  Future<Response> send(Lane lane, List<Request> requests) {
    if (closed) {
      return failedFuture(url + " is no longer in use");
    }
    return link(lane)
        .send(requests)
        .onComplete(
            (reply, failure) -> {
              // One that has left the majority still answers questions about the cluster.
              if (failure != null || lane != Lane.TOPOLOGY) {
                failing = failure != null;
              }
            });
  }

  /** Dials anew, and moves the lane to that connection once it stands. */
  Future<Void> replace(Lane lane) {
    if (closed) {
      return failedFuture(url + " is no longer in use");
    }
    closeSuccessor();
    Link next = newLink(lane);
    successor = next;
    return next.connect()
        .onSuccess(
            connected -> {
              successor = null;
              Link old = links.put(lane, next);
              if (old != null) {
                old.retire();
              }
            });
  }

  /** Later commands, except syncs, get new connections. The check is for all but the log's. */
  void reconnect(Link.Check newCheck) {
    check = newCheck;
    for (Lane lane : Lane.values()) {
      Link old = links.get(lane);
      // One that is down dials by itself, and meanwhile spares reads the wait.
      if (old != null && lane != Lane.SYNC && !old.failsAtOnce()) {
        links.remove(lane);
        old.retire();
      }
    }
  }

  /** Whether its last command failed. */
  boolean isFailing() {
    return failing;
  }

  void close() {
    closed = true;
    closeSuccessor();
    List.copyOf(links.values()).forEach(Link::close);
  }

  private void closeSuccessor() {
    if (successor != null) {
      successor.close();
    }
  }

  private Link link(Lane lane) {
    return links.computeIfAbsent(lane, this::newLink);
  }

  private Link newLink(Lane lane) {
    boolean namesEpoch = lane == Lane.SYNC || lane == Lane.APPEND;
    return new Link(dialer, url, lane, namesEpoch ? Link.Check.NONE : made -> check.of(made));
  }
}
