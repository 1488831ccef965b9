package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.RedisClock;
import io.corral.impl.coherence.Settings;
import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Content;
import io.corral.impl.value.Encoding;
import io.corral.impl.write.Change;
import io.corral.impl.write.Place;
import io.corral.impl.write.WriteQueue.Added;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds writes to a queue in Redis, if Redis would keep them, and waits for its replicas.
 *
 * <p>It checks Redis's settings for every batch, which costs a round trip where scripts may not
 * call INFO.
 *
 * <p>A write waits up to 1 s for every replica that was heard from in the last 3 s, and for at
 * least one if any is connected. For a while after one has left, no write counts as replicated.
 */
final class QueueIntake {
  private static final Script ADD = Script.load("queue/queue.lua", "queue/add.lua");

  /**
   * Redis refuses an addition that is older, and no unanswered one is reported sooner. So a write
   * that has failed cannot be queued behind the caller's next.
   */
  private static final long ADD_TIMEOUT = SECONDS.toNanos(2);

  private static final int REPLICA_TIMEOUT_MILLIS = 1000;

  private final Topology redis;
  private final Loop loop;
  private final List<String> keys;
  private final String spareKey;
  private final ReplicaWatch replicaWatch;

  /** On a Cluster, the queue's server has a clock of its own. */
  private final RedisClock clock = new RedisClock();

  /** Whether Redis has been seen to allow every command that the queue needs. */
  private boolean vetted;

  private boolean scriptsMayCallInfo = true;

  QueueIntake(
      Topology redis, Loop loop, List<String> keys, String spareKey, ReplicaWatch replicaWatch) {
    this.redis = redis;
    this.loop = loop;
    // The spare key never exists, so a server that is importing the slot refuses the script.
    // WAIT has no key, and would not follow it there.
    this.keys = Stream.concat(keys.stream(), Stream.of(spareKey)).toList();
    this.spareKey = spareKey;
    this.replicaWatch = replicaWatch;
  }

  Future<Added> add(List<Change> changes, int maxBacklog, long maxBacklogSize) {
    long askedAt = loop.now();
    return vet()
        .compose(fit -> addInTime(changes, maxBacklog, maxBacklogSize))
        .compose(
            reply -> replicate(reply, askedAt),
            failure ->
                failedFuture(
                    RedisErrors.isFull(failure)
                        ? new CorralException(
                            ErrorCode.OVERLOADED,
                            "Redis is at its maxmemory, and takes no more writes")
                        : failure));
  }

  /** A command that is found missing only later would leave a write half added, or unconfirmed. */
  private Future<Void> vet() {
    if (vetted) {
      return succeededFuture();
    }
    return RedisCheck.ofQueue(redis, spareKey)
        .compose(allowed -> addInTime(List.of(), 0, 0))
        .compose(
            reply ->
                reply.get(1).toInteger() == 0
                    ? succeededFuture()
                    : awaitReplicas(0)
                        .recover(failure -> lacking("WAIT, to wait for replicas", failure)))
        .onSuccess(fit -> vetted = true)
        .mapEmpty();
  }

  /** A first call, or one after a step of the clock, is refused as late and tells the time. */
  private Future<Response> addInTime(List<Change> changes, int maxBacklog, long maxBacklogSize) {
    Supplier<Future<Response>> attempt = () -> addWithInfo(changes, maxBacklog, maxBacklogSize);
    return attempt
        .get()
        .compose(reply -> reply.size() == 1 ? attempt.get() : succeededFuture(reply))
        .compose(
            reply ->
                reply.size() == 1
                    ? failedFuture("it reached Redis too late")
                    : succeededFuture(reply));
  }

  /** The script judges Redis by {@code INFO}. Where it may not ask, it is told the answer. */
  private Future<Response> addWithInfo(List<Change> changes, int maxBacklog, long maxBacklogSize) {
    if (!scriptsMayCallInfo) {
      return redis
          .send(Lane.WRITES, keys.get(0), Request.cmd(Command.INFO))
          .compose(
              // The blank keeps an empty answer from looking like none.
              info -> attempt(changes, maxBacklog, maxBacklogSize, " " + info),
              failure -> lacking("INFO, to see that its queue is safe", failure));
    }
    return attempt(changes, maxBacklog, maxBacklogSize, "")
        .recover(
            failure -> {
              if (!RedisErrors.is(failure, "NOINFO")) {
                return failedFuture(failure);
              }
              scriptsMayCallInfo = false;
              return addWithInfo(changes, maxBacklog, maxBacklogSize);
            });
  }

  private Future<Response> attempt(
      List<Change> changes, int maxBacklog, long maxBacklogSize, String info) {
    long askedAt = loop.now();
    long deadline = NANOSECONDS.toMicros(clock.toRedis(askedAt + ADD_TIMEOUT));
    return ADD.run(
            redis,
            Lane.WRITES,
            keys,
            call -> {
              call.arg(deadline).arg(maxBacklog).arg(maxBacklogSize).arg(info);
              changes.forEach(change -> write(change, call));
            })
        .andThen(
            reply -> {
              if (reply.succeeded()) {
                clock.observe(
                    MICROSECONDS.toNanos(reply.result().get(0).toLong()), askedAt, loop.now());
              }
            })
        .recover(
            failure -> {
              boolean answered =
                  failure instanceof Log.Refusal
                      || RedisErrors.isFull(failure)
                      || RedisErrors.is(failure, "NOINFO")
                      || RedisErrors.is(failure, "NOREPLICAS")
                      || changes.isEmpty();
              return loop.after(answered ? 0 : askedAt + ADD_TIMEOUT + Settings.MARGIN - loop.now())
                  .compose(over -> failedFuture(failure));
            });
  }

  private Future<Added> replicate(Response reply, long askedAt) {
    List<@Nullable Place> places = new ArrayList<>();
    reply.get(2).forEach(id -> places.add(id == null ? null : Place.parse(id.toString())));
    Response following = reply.get(3);
    replicaWatch.observe(following, loop.now());
    int replicas = reply.get(1).toInteger();
    Future<Boolean> acked =
        replicas == 0 || places.isEmpty()
            ? succeededFuture(true)
            : awaitAcks(replicas, reply.get(4).toString());
    return acked
        .compose(
            all ->
                redis
                    .failoverOverlap()
                    .map(overlap -> all && !replicaWatch.mayBeDeposed(following, overlap, askedAt)))
        .otherwise(false)
        .map(replicated -> new Added(places, replicated));
  }

  /**
   * {@code WAIT} speaks of the writes of its own connection, which may be a new one by now, even to
   * another server. Removing the receipt is such a write, and shows that this server has the rest.
   */
  private Future<Boolean> awaitAcks(int replicas, String receipt) {
    String state = keys.get(0);
    Future<Response> removal =
        redis.send(Lane.WRITES, state, Request.cmd(Command.HDEL).arg(state).arg(receipt));
    Future<Response> acks = awaitReplicas(replicas).onFailure(failure -> vetted = false);
    return removal.compose(
        removed -> acks.map(count -> removed.toInteger() == 1 && count.toInteger() >= replicas));
  }

  private Future<Response> awaitReplicas(int count) {
    return redis.send(
        Lane.WRITES, keys.get(0), Request.cmd(Command.WAIT).arg(count).arg(REPLICA_TIMEOUT_MILLIS));
  }

  /** Redis has just run a script, so its rejection of a plain command is no passing trouble. */
  private static Future<Response> lacking(String need, Throwable failure) {
    return failedFuture(
        RedisErrors.isRejection(failure)
            ? new Log.Refusal("write-behind needs " + need + ", but " + Text.reason(failure))
            : failure);
  }

  private static void write(Change change, Request call) {
    Content content = change.content();
    call.arg(change.key())
        .arg(change.version())
        .arg(HexFormat.of().toHexDigits(change.nonce()))
        .arg(content == null ? "" : "=" + content.mediaType())
        .arg(content == null ? new byte[0] : content.bytes())
        .arg(content == null ? new byte[0] : bytesOf(content.encoding()));
  }

  private static byte[] bytesOf(Encoding encoding) {
    return ByteBuffer.allocate(1 + encoding.detail().length)
        .put(encoding.code())
        .put(encoding.detail())
        .array();
  }
}
