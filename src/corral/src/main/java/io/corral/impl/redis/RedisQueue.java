package io.corral.impl.redis;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.time.Loop;
import io.corral.impl.value.Content;
import io.corral.impl.value.Encoding;
import io.corral.impl.write.Change;
import io.corral.impl.write.Place;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One cache's write-behind queue as two streams and two hashes in one slot, through Lua scripts.
 */
final class RedisQueue implements WriteQueue {
  private static final Script FIND = script("find");
  private static final Script MARK = script("mark");
  private static final Script TAKE = script("take");
  private static final Script SETTLE = script("settle");
  private static final Script LETTERS = script("letters");
  private static final Script REVIVE = script("revive");
  private static final Script MEMORY = Script.load("queue/memory.lua");
  private static final Pattern HAS_MAXMEMORY = Pattern.compile("\\bmaxmemory:[1-9]");

  private final Topology redis;
  private final Loop loop;
  private final List<String> keys;
  private final ReplicaWatch replicaWatch = new ReplicaWatch();
  private final QueueIntake intake;

  RedisQueue(Topology redis, Loop loop, String namespace, String cache) {
    this.redis = redis;
    this.loop = loop;
    String prefix = "corral:" + namespace + ":{" + cache + "}:";
    this.keys = Stream.of("state", "index", "queue", "dead").map(prefix::concat).toList();
    this.intake = new QueueIntake(redis, loop, keys, prefix + "check", replicaWatch);
  }

  @Override
  public Future<Look> find(String key) {
    return FIND.run(redis, Lane.LOOKS, keys, call -> call.arg(key))
        .map(
            reply -> {
              Change write = reply.size() > 1 ? changeOf(reply.get(1)) : null;
              return new Look(
                  reply.get(0).toInteger() == 1,
                  write == null ? null : new Pending(write.version(), write.content()));
            });
  }

  @Override
  public Future<Added> add(List<Change> changes, int maxBacklog, long maxBacklogSize) {
    return intake.add(changes, maxBacklog, maxBacklogSize);
  }

  @Override
  public Future<Void> markAnnounced(List<Change> changes) {
    return run(MARK, call -> changes.forEach(change -> name(change, call))).mapEmpty();
  }

  @Override
  public Future<Taken> take(Claim claim) {
    return run(
            TAKE,
            call ->
                call.arg(HexFormat.of().toHexDigits(claim.node()))
                    .arg(claim.version())
                    .arg(NANOSECONDS.toMicros(claim.lease()))
                    .arg(claim.after().toString())
                    .arg(claim.count())
                    .arg(BYTES_A_CALL)
                    .arg(NANOSECONDS.toMicros(UNANNOUNCED_WAIT))
                    .arg(NANOSECONDS.toMicros(ORPHAN_WAIT)))
        .onSuccess(reply -> replicaWatch.observe(reply.get(8), loop.now()))
        .map(RedisQueue::takenOf);
  }

  @Override
  public Future<Void> settle(List<Change> written, Map<Change, String> rejected) {
    return run(
            SETTLE,
            call -> {
              written.forEach(change -> name(change, call).arg(""));
              rejected.forEach((change, reason) -> name(change, call).arg("=" + reason));
            })
        .mapEmpty();
  }

  @Override
  public Future<List<Letter>> letters(Place after) {
    return run(LETTERS, call -> call.arg(after.toString()).arg(LETTERS_A_PAGE).arg(BYTES_A_CALL))
        .map(
            reply ->
                reply.stream()
                    .map(
                        one ->
                            new Letter(
                                placeOf(one.get(0)), changeOf(one.get(1)), one.get(2).toString()))
                    .toList());
  }

  @Override
  public Future<Integer> retry(List<String> letterKeys, int version) {
    return run(REVIVE, call -> letterKeys.forEach(call.arg(version)::arg)).map(Response::toInteger);
  }

  @Override
  public Future<Integer> discard(List<String> letterKeys) {
    return run(REVIVE, call -> letterKeys.forEach(call.arg("")::arg)).map(Response::toInteger);
  }

  /** It can if its server has a {@code maxmemory}, and evicts nothing to stay within that. */
  @Override
  public Future<Boolean> canBeCrowdedOut() {
    return run(MEMORY, call -> {})
        .compose(
            info ->
                info != null
                    ? Future.succeededFuture(info)
                    : redis.send(Lane.DRAIN, keys.get(0), Request.cmd(Command.INFO)))
        .map(Response::toString)
        .map(
            info ->
                HAS_MAXMEMORY.matcher(info).find() && info.contains("maxmemory_policy:noeviction"));
  }

  private Future<Response> run(Script script, Consumer<Request> arguments) {
    return script.run(redis, Lane.DRAIN, keys, arguments);
  }

  private static Request name(Change change, Request call) {
    return call.arg(change.key()).arg(change.place().toString());
  }

  private static Taken takenOf(Response reply) {
    List<Change> writes = new ArrayList<>();
    List<Change> unannounced = new ArrayList<>();
    for (Response one : reply.get(1)) {
      Change change = changeOf(one.get(0));
      writes.add(change);
      if (one.get(1).toInteger() == 0) {
        unannounced.add(change);
      }
    }
    State state =
        new State(
            reply.get(4).toLong(),
            reply.get(5).toLong(),
            reply.get(6).toLong(),
            MICROSECONDS.toNanos(reply.get(7).toLong()));
    Place next = reply.get(3) == null ? null : placeOf(reply.get(3));
    return new Taken(
        reply.get(0).toInteger() == 1, writes, unannounced, reply.get(2).toInteger(), next, state);
  }

  private static Change changeOf(Response write) {
    String type = write.get(4).toString();
    return new Change(
        placeOf(write.get(0)),
        HexFormat.fromHexDigitsToLong(write.get(3).toString()),
        write.get(1).toString(),
        write.get(2).toInteger(),
        type.isEmpty()
            ? null
            : new Content(
                type.substring(1), write.get(5).toBytes(), encodingOf(write.get(6).toBytes())));
  }

  /** The value's bytes make sense without it, so one that a later release added is passed over. */
  private static Encoding encodingOf(byte[] field) {
    return field.length == 0 || field[0] >= Encoding.Kind.values().length
        ? Encoding.of(Encoding.Kind.OLD_WRITE)
        : Encoding.of(field[0], Arrays.copyOfRange(field, 1, field.length));
  }

  private static Place placeOf(Response id) {
    return Place.parse(id.toString());
  }

  private static Script script(String name) {
    return Script.load("queue/queue.lua", "queue/" + name + ".lua");
  }
}
