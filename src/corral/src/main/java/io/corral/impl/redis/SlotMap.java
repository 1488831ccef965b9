package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.coherence.Log;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which server of a Redis Cluster is the primary of each slot. It asks twice a second, and moves on
 * to the next server each time, so that it learns of a failover whichever servers are cut off.
 */
final class SlotMap {
  private static final int SLOTS = 16_384;
  private static final long INTERVAL = MILLISECONDS.toNanos(500);
  private static final int CRC16_POLYNOMIAL = 0x1021;

  private final Dialer dialer;
  private final List<RedisUrl> seeds;
  private final Map<RedisUrl, Server> servers = new LinkedHashMap<>();
  private final @Nullable Server[] primaries = new Server[SLOTS];
  private Future<Void> refreshed = succeededFuture();
  private Loop.Timer timer = Loop.Timer.NONE;
  private int turn;
  private boolean closed;

  SlotMap(Dialer dialer) {
    this.dialer = dialer;
    this.seeds = dialer.endpoints();
    seeds.forEach(this::serverAt);
    refresh();
  }

  /** The slot of a key, or of its hash tag. */
  static int slotOf(String key) {
    int open = key.indexOf('{');
    int close = open < 0 ? -1 : key.indexOf('}', open);
    String hashed = close > open + 1 ? key.substring(open + 1, close) : key;
    int crc = 0;
    for (byte next : hashed.getBytes(UTF_8)) {
      crc ^= (next & 0xff) << 8;
      for (int bit = 0; bit < 8; bit++) {
        crc = (crc & 0x8000) == 0 ? crc << 1 : (crc << 1) ^ CRC16_POLYNOMIAL;
      }
    }
    return crc & (SLOTS - 1);
  }

  Future<Server> primaryOf(int slot) {
    Server primary = primaries[slot];
    if (primary != null) {
      return succeededFuture(primary);
    }
    return refreshed.compose(
        known ->
            primaries[slot] == null
                ? failedFuture("no server of the Redis Cluster has slot " + slot)
                : succeededFuture(primaries[slot]));
  }

  void assign(int slot, Server primary) {
    primaries[slot] = primary;
  }

  /** The server that another one has named. Without a host, it is on that one's. */
  Server serverAt(Server namedBy, @Nullable String host, int port) {
    boolean sameHost = host == null || host.isEmpty() || host.equals("?");
    return serverAt(namedBy.url().at(sameHost ? namedBy.url().host() : requireNonNull(host), port));
  }

  Future<Response> askAny(Request request) {
    return nextServer().send(Lane.TOPOLOGY, request);
  }

  void close() {
    closed = true;
    timer.cancel();
    List.copyOf(servers.values()).forEach(Server::close);
  }

  private Server serverAt(RedisUrl url) {
    Server server = servers.computeIfAbsent(url, absent -> new Server(dialer, url));
    if (closed) {
      server.close();
    }
    return server;
  }

  private Server nextServer() {
    return List.copyOf(servers.values()).get(Math.floorMod(turn++, servers.size()));
  }

  private void refresh() {
    Server asked = nextServer();
    timer = dialer.loop().schedule(INTERVAL, this::refresh);
    refreshed =
        asked
            .send(Lane.TOPOLOGY, Request.cmd(Command.CLUSTER).arg("SLOTS"))
            .recover(failure -> failedFuture(explain(failure)))
            .onSuccess(ranges -> read(asked, ranges))
            .mapEmpty();
  }

  /** An endpoint that hides its shards rejects the question, in its provider's own words. */
  private static Throwable explain(Throwable failure) {
    return failure instanceof Log.Refusal || !RedisErrors.isRejection(failure)
        ? failure
        : new Log.Refusal(
            "Redis rejects CLUSTER SLOTS; check redis.type. " + Text.reason(failure), failure);
  }

  /**
   * A server that is cut off has an old view, so no one's word displaces a primary that works. One
   * that has lost a slot says so itself.
   */
  private void suggest(int first, int last, Server primary) {
    for (int slot = first; slot <= last; slot++) {
      Server known = primaries[slot];
      if (known == null || known.isFailing()) {
        primaries[slot] = primary;
      }
    }
  }

  /** Each range is its first and last slot, its primary, then its replicas; each is host, port. */
  private void read(Server asked, Response ranges) {
    // A server that has been reset, or has not yet met the others, knows nothing.
    if (closed || ranges.size() == 0) {
      return;
    }
    Set<Server> listed = new HashSet<>();
    for (Response range : ranges) {
      for (int i = 2; i < range.size(); i++) {
        Response host = range.get(i).get(0);
        Server server =
            serverAt(asked, host == null ? null : host.toString(), range.get(i).get(1).toInteger());
        listed.add(server);
        if (i == 2) {
          suggest(range.get(0).toInteger(), range.get(1).toInteger(), server);
        }
      }
    }
    listed.addAll(Arrays.asList(primaries));
    List<Server> gone =
        servers.values().stream()
            .filter(server -> !listed.contains(server) && !seeds.contains(server.url()))
            .toList();
    servers.values().removeAll(gone);
    gone.forEach(Server::close);
  }
}
