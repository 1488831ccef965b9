package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Overlap;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Redis Cluster: sends each command to the primary of its key's slot, and follows redirections.
 * Each shard has links of its own, so one that is dead or frozen holds up no other.
 */
final class Shards implements Topology {
  private static final int MOST_REDIRECTIONS = 5;
  private static final long BEYOND_NODE_TIMEOUT = SECONDS.toNanos(5);
  private static final long IF_CONFIG_IS_REFUSED = SECONDS.toNanos(20);

  private final SlotMap slots;
  private @Nullable Future<Overlap> overlap;

  Shards(Dialer dialer, @Nullable Overlap overlap) {
    this.slots = new SlotMap(dialer);
    this.overlap = overlap == null ? null : succeededFuture(overlap);
  }

  @Override
  public Future<Response> send(Lane lane, String key, Request request) {
    return slots
        .primaryOf(SlotMap.slotOf(key))
        .compose(primary -> follow(primary, lane, request, MOST_REDIRECTIONS));
  }

  @Override
  public Future<Server> primaryOf(String key) {
    return slots.primaryOf(SlotMap.slotOf(key));
  }

  @Override
  public int slotOf(String key) {
    return SlotMap.slotOf(key);
  }

  @Override
  public Object serverOf(Supplier<String> key) {
    Future<Server> primary = slots.primaryOf(SlotMap.slotOf(key.get()));
    return primary.succeeded() ? primary.result() : this;
  }

  /** Appends go to another server anyway, and on this lane nothing queues for one that is down. */
  @Override
  public Lane unlinkLane() {
    return Lane.ENTRIES;
  }

  /** A primary that is cut off stops taking writes after {@code cluster-node-timeout}. */
  @Override
  public Future<Overlap> failoverOverlap() {
    if (overlap == null || overlap.failed()) {
      overlap =
          slots
              .askAny(Request.cmd(Command.CONFIG).arg("GET").arg("cluster-node-timeout"))
              .map(Shards::overlapOf)
              .recover(
                  failure ->
                      RedisErrors.isReply(failure)
                          ? succeededFuture(IF_CONFIG_IS_REFUSED)
                          : failedFuture(failure))
              .map(Overlap::ofCluster);
    }
    return overlap;
  }

  @Override
  public void close() {
    slots.close();
  }

  /** Some providers answer with no setting at all. */
  private static long overlapOf(Response config) {
    return config == null || config.size() == 0
        ? IF_CONFIG_IS_REFUSED
        : MILLISECONDS.toNanos(config.get("cluster-node-timeout").toLong()) + BEYOND_NODE_TIMEOUT;
  }

  private Future<Response> follow(Server server, Lane lane, Request request, int redirections) {
    return server
        .send(lane, request)
        .recover(
            failure -> {
              boolean moved = RedisErrors.is(failure, "MOVED");
              if (redirections == 0 || !(moved || RedisErrors.is(failure, "ASK"))) {
                return failedFuture(failure);
              }
              // The reply is "MOVED slot host:port".
              String[] words = RedisErrors.replyOf(failure).split(" ", -1);
              int colon = words[2].lastIndexOf(':');
              Server target =
                  slots.serverAt(
                      server,
                      words[2].substring(0, colon),
                      Integer.parseInt(words[2].substring(colon + 1)));
              if (moved) {
                slots.assign(Integer.parseInt(words[1]), target);
              } else {
                // It holds for the next command only, and a link keeps the two together.
                target.send(lane, Request.cmd(Command.ASKING));
              }
              return follow(target, lane, request, redirections - 1);
            });
  }
}
