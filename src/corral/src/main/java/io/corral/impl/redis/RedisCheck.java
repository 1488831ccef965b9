package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.RedisConfig;
import io.corral.impl.coherence.Log;
import io.corral.impl.config.RedisUrl;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Tries every command that a node needs, on spare keys. Reads pass over a Redis that fails, so
 * without this a node could seem well and never cache anything.
 */
final class RedisCheck {
  private static final Logger LOG = System.getLogger(RedisCheck.class.getName());
  private static final Script CHECK = Script.load("check.lua");

  /** Enough to fall on several shards, if the endpoint hides any. */
  private static final int SPARE_KEYS = 16;

  private static final long INTERVAL = SECONDS.toNanos(1);

  private final Dialer dialer;
  private final Topology redis;
  private final String prefix;
  private Loop.Timer next = Loop.Timer.NONE;
  private boolean stopped;
  private volatile @Nullable Throwable refusal;

  RedisCheck(Dialer dialer, Topology redis, String namespace) {
    this.dialer = dialer;
    this.redis = redis;
    this.prefix = "corral:" + namespace + ":check";
  }

  /** Tries what a write-behind queue's scripts need. It fails as any command does. */
  static Future<Response> ofQueue(Topology redis, String spareKey) {
    return CHECK.run(redis, Lane.WRITES, List.of(spareKey), call -> call.arg("queue"));
  }

  /**
   * Fails only for a cause that waiting cannot mend. Call it once the node has joined or given up
   * waiting, since an address may lead to a replica for a moment during a failover. Until Redis has
   * served every command once, the check is repeated.
   */
  Future<Void> start() {
    return run().compose(ended -> refusal == null ? succeededFuture() : failedFuture(refusal));
  }

  /** Why the last check that Redis answered has failed, or null. Any thread may ask. */
  @Nullable String refusal() {
    Throwable last = refusal;
    return last == null ? null : Text.reason(last);
  }

  void stop() {
    stopped = true;
    next.cancel();
  }

  private void repeat() {
    boolean known = refusal != null;
    run()
        .onSuccess(
            ended -> {
              if (!known && refusal != null) {
                LOG.log(Level.ERROR, "This node can cache nothing: " + refusal());
              }
            });
  }

  private Future<Void> run() {
    String first = prefix + ":0";
    Request mget = Request.cmd(Command.MGET);
    Request unlink = Request.cmd(Command.UNLINK);
    IntStream.range(0, SPARE_KEYS)
        .mapToObj(i -> prefix + ":" + i)
        .filter(key -> redis.slotOf(key) == redis.slotOf(first))
        .forEach(key -> List.of(mget, unlink).forEach(command -> command.arg(key)));
    List<Future<Response>> replies =
        List.of(
            // By its text: a digest works without EVAL until the server forgets its scripts.
            send(prefix, Request.cmd(Command.EVAL).arg(CHECK.text()).arg(1).arg(prefix)),
            CHECK.run(redis, Lane.APPEND, List.of(prefix), call -> {}),
            send(first, Request.cmd(Command.SET).arg(first).arg("").arg("PX").arg(1000)),
            send(first, mget),
            send(first, unlink));
    return Future.join(replies)
        .transform(
            ended -> {
              judge(replies);
              if (ended.failed() && !stopped) {
                next = dialer.loop().schedule(INTERVAL, this::repeat);
              }
              boolean unexplained = refusal == null && replies.stream().allMatch(Future::failed);
              return unexplained ? tryTls(dialer.endpoints().get(0)) : succeededFuture();
            });
  }

  /** A server that requires TLS meets plain text with silence or a reset, as a dying one does. */
  private Future<Void> tryTls(RedisUrl url) {
    if (url.tls()) {
      return succeededFuture();
    }
    Link probe = new Link(dialer, url.withTls(), Lane.TOPOLOGY, Link.Check.NONE);
    return dialer
        .loop()
        .within(INTERVAL, probe.connect())
        .transform(
            dialled -> {
              probe.close();
              // Only a server that speaks TLS can show a certificate, or refuse a password there.
              if (dialled.succeeded() || dialled.cause() instanceof Log.Refusal) {
                refusal =
                    new Log.Refusal(url + " requires TLS; write rediss:// in redis.endpoints");
              }
              return succeededFuture();
            });
  }

  private void judge(List<Future<Response>> replies) {
    boolean serving = replies.stream().anyMatch(Future::succeeded);
    refusal =
        replies.stream()
            .filter(Future::failed)
            .map(reply -> refusalOf(reply.cause(), serving))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(serving ? null : refusal);
  }

  private Future<Response> send(String key, Request request) {
    return redis.send(Lane.APPEND, key, request);
  }

  /** A proxy whose server is down has its own words for that, but then it serves no command. */
  private @Nullable Throwable refusalOf(Throwable failure, boolean serving) {
    String said = Text.reason(failure);
    if (dialer.config().getType() == RedisConfig.Type.STANDALONE
        && RedisErrors.isFromReplica(failure)) {
      return new Log.Refusal(
          "redis.endpoints leads to a replica; give the primary's address. " + said, failure);
    }
    if (failure instanceof Log.Refusal) {
      return failure;
    }
    return serving && RedisErrors.isRejection(failure)
        ? new Log.Refusal("Redis rejects a command that Corral needs. " + said, failure)
        : null;
  }
}
