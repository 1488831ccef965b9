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
 *
 * <p>The spare keys are {@code corral:<namespace>:check*}.
 *
 * <p>How providers differ. {@code ProvidersTest} and {@code SecuredRedisTest} give a real Redis
 * each difference that is called reproduced, by an ACL, a renamed command or a proxy. The rest was
 * only read, in the provider's docs unless another source is named.
 *
 * <p>ElastiCache, with nodes. Reproduced: There is no {@code CONFIG} and no append-only file. A
 * reader endpoint leads to a replica. Only read: A failover moves the endpoint's name in DNS. The
 * default policy is {@code volatile-lru}.
 *
 * <p>ElastiCache Serverless. Reproduced: There is no {@code CONFIG} or {@code WAIT}. {@code INFO}
 * has no {@code master_replid} (not in its docs). One endpoint shows one shard, and refuses keys of
 * several slots. Only read: Every script needs a key, as Corral's have. Its docs do not say whether
 * it honours {@code redis.set_repl}.
 *
 * <p>MemoryDB. Reproduced: There is no {@code CONFIG} and no append-only file. {@code INFO} says
 * {@code os:Amazon MemoryDB} (seen in other clients' source). Only read: A write is in the
 * transaction log before it is answered.
 *
 * <p>Memorystore for Redis. Reproduced: {@code CONFIG} is denied. Only read: A failover drops all
 * connections. The Standard tier has a replica, and {@code WAIT} is allowed.
 *
 * <p>Memorystore for Redis Cluster or Valkey. Reproduced: {@code CONFIG} is denied. Only read:
 * Every command that Corral needs is allowed.
 *
 * <p>Redis Cloud, Redis Enterprise, and Azure Managed Redis with the Enterprise policy. Reproduced:
 * Scripts may not call {@code INFO}. {@code CLUSTER SLOTS} is refused. A replica that missed an
 * invalidation takes over behind the same address. Only read: {@code MGET} and {@code UNLINK} may
 * cross slots. {@code SELECT} does nothing. {@code INFO} has other fields, which the docs do not
 * list. Only Redis Cloud's Flexible plans have {@code WAIT}.
 *
 * <p>Redis Cloud and Redis Enterprise with the OSS Cluster API, or Azure's OSS policy. Reproduced:
 * Scripts may not call {@code INFO}. {@code CONFIG GET} has no {@code cluster-node-timeout}. Shards
 * are announced by address, and the certificate holds a name (from users' reports). Only read:
 * There is no {@code ASKING}.
 *
 * <p>Their Active-Active databases. Reproduced: There is no {@code redis.set_repl}, and {@code
 * UNLINK} may not cross slots. Only read: Every region takes writes, so Fresh cannot hold.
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
