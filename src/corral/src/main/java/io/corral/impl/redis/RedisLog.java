package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Stamp;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.random.RandomGenerator;

/**
 * The log as the control hash, through the Lua scripts. Ids travel as hex, times as microseconds.
 *
 * <p>A node whose lease has ended is taken off the roster at once if a later node has its address.
 * The scripts write even when Redis is full, since the control hash is bounded. They refuse to run
 * on a replica.
 */
final class RedisLog implements Log {
  private static final Script SYNC =
      Script.load("server.lua", "control.lua", "setups.lua", "sync.lua");
  private static final Script APPEND =
      Script.load("server.lua", "control.lua", "archive.lua", "append.lua");
  private static final Script LEAVE = Script.load("server.lua", "control.lua", "leave.lua");
  private static final Script FLOORS = Script.load("archive.lua", "floors.lua");

  private final Topology redis;
  private final String key;
  private final Settings settings;
  private final Runnable beforeAppend;
  private final RandomGenerator candidates = new SplittableRandom(new SecureRandom().nextLong());

  RedisLog(Topology redis, String namespace, Settings settings, Runnable beforeAppend) {
    this.beforeAppend = beforeAppend;
    this.redis = redis;
    this.key = keyOf(namespace);
    this.settings = settings;
  }

  static String keyOf(String namespace) {
    return "corral:" + namespace + ":control";
  }

  @Override
  public Future<Synced> sync(Asker caller, Sync sync) {
    return run(SYNC, Lane.SYNC, caller, call -> writeSync(call, sync))
        .map(
            reply ->
                new Synced(
                    flag(reply.get(1)),
                    records(stamp(reply.get(0), reply.get(2)), reply.get(3)),
                    reply.get(4).toLong(),
                    roster(reply.get(5)),
                    nanos(reply.get(6)),
                    reply.get(7).toString(),
                    reply.get(8).toLong(),
                    reply.get(9).toLong(),
                    nanos(reply.get(10)),
                    flag(reply.get(11)),
                    SetupFormat.read(reply.get(12).toBytes()),
                    id(reply.get(13))));
  }

  @Override
  public Future<Appended> append(Asker caller, long[] scopes) {
    beforeAppend.run();
    return run(APPEND, Lane.APPEND, caller, call -> call.arg(packed(scopes)))
        .map(
            reply ->
                new Appended(
                    stamp(reply.get(0), reply.get(1)),
                    roster(reply.get(2)),
                    nanos(reply.get(3)),
                    flag(reply.get(4))));
  }

  @Override
  public Future<Void> leave(Asker caller, long node) {
    return run(LEAVE, Lane.SYNC, caller, call -> call.arg(hex(node))).mapEmpty();
  }

  @Override
  public Future<Archived> floors(long epoch, long[] scopes) {
    return FLOORS
        .run(redis, Lane.LOOKS, List.of(key), call -> call.arg(hex(epoch)).arg(packed(scopes)))
        .map(
            reply ->
                new Archived(
                    reply.get(0).toLong(),
                    reply.stream().skip(1).mapToLong(Response::toLong).toArray()));
  }

  @Override
  public Future<Void> redial() {
    return redis.redial();
  }

  @Override
  public void reconnect(LongPredicate isFollowed) {
    redis.reconnect(
        connection ->
            connection
                .send(Request.cmd(Command.HGET).arg(key).arg("epoch"))
                .compose(
                    epoch ->
                        isFollowed.test(epoch == null ? 0 : id(epoch))
                            ? succeededFuture()
                            : failedFuture("it leads to another server than the log's")));
  }

  private Future<Response> run(
      Script script, Lane lane, Asker caller, Consumer<Request> arguments) {
    return redis
        .failoverOverlap()
        .compose(
            overlap ->
                script.run(
                    redis,
                    lane,
                    List.of(key),
                    call -> arguments.accept(withCaller(call, overlap, caller))))
        .recover(failure -> failedFuture(explain(failure)));
  }

  /** In the order in which control.lua takes them. */
  private Request withCaller(Request call, Overlap overlap, Asker caller) {
    // Odd, so never Stamp.NONE's epoch; and new each time, or a repeat could revive a lost epoch.
    return call.arg(hex(candidates.nextLong() | 1))
        .arg(redis.term())
        .arg(micros(settings.lease()))
        .arg(settings.logWindow())
        .arg(settings.byDefault() ? 0 : micros(settings.rideThrough()))
        .arg(micros(overlap.ofFirstRelease()))
        .arg(micros(overlap.alone()))
        .arg(micros(overlap.together()))
        .arg(micros(overlap.longest()))
        .arg(hex(caller.position().epoch()))
        .arg(caller.position().seq())
        .arg(micros(caller.longestHold()))
        .arg(caller.server())
        .arg(micros(caller.trustEnd()));
  }

  private static void writeSync(Request call, Sync sync) {
    Wish wish = sync.wish();
    Arrival arrival = sync.arrival();
    call.arg(hex(sync.node()))
        .arg(hex(sync.address()))
        .arg(sync.sawVersion())
        .arg(sync.veteran() ? 1 : 0)
        .arg(sync.witnessed() ? 1 : 0)
        .arg(micros(wish.lease()))
        .arg(micros(wish.ride()))
        .arg(micros(wish.longestLease()))
        .arg(micros(wish.longestRide()))
        .arg(hex(arrival.reached()))
        .arg(hex(arrival.ended()))
        .arg(micros(arrival.endedFor()))
        .arg(arrival.known().stream().map(RedisLog::hex).collect(joining(" ")))
        .arg(SetupFormat.write(wish.remembered()))
        .arg(SetupFormat.write(wish.own()));
  }

  private static Throwable explain(Throwable failure) {
    if (RedisErrors.is(failure, "MOVED")) {
      return new Refusal(
          "Redis redirects commands, as a Redis Cluster does; set redis.type to cluster");
    }
    return RedisErrors.is(failure, "CLOSED") ? closed(RedisErrors.replyOf(failure)) : failure;
  }

  /** Words the reply {@code CLOSED epoch ended soonest latest awaited...}. */
  private static Closed closed(String reply) {
    List<String> words = List.of(reply.strip().split(" ", -1));
    List<String> awaited = words.subList(5, words.size());
    long left = MICROSECONDS.toSeconds(Long.parseLong(words.get(4))) + 1;
    return new Closed(
        HexFormat.fromHexDigitsToLong(words.get(1)),
        HexFormat.fromHexDigitsToLong(words.get(2)),
        MICROSECONDS.toNanos(Long.parseLong(words.get(3))),
        "Redis has a new log, which is CLOSED for up to "
            + left
            + "s more, until no node can be using an earlier primary"
            + (awaited.isEmpty() ? "" : "; it waits for " + String.join(", ", awaited)));
  }

  private static List<Member> roster(Response flat) {
    List<Member> members = new ArrayList<>();
    for (int i = 0; i < flat.size(); i += 6) {
      members.add(
          new Member(
              id(flat.get(i)),
              nanos(flat.get(i + 1)),
              stamp(flat.get(i + 2), flat.get(i + 3)),
              id(flat.get(i + 4)),
              flat.get(i + 5).toLong()));
    }
    return members;
  }

  private static byte[] packed(long[] scopes) {
    ByteBuffer packed = ByteBuffer.allocate(scopes.length * Long.BYTES);
    packed.asLongBuffer().put(scopes);
    return packed.array();
  }

  private static Records records(Stamp after, Response packed) {
    ByteBuffer bytes = ByteBuffer.wrap(packed.toBytes());
    int count = bytes.remaining() / (2 * Long.BYTES);
    Records records = new Records(after, new long[count], new long[count]);
    for (int i = 0; i < count; i++) {
      records.scopes()[i] = bytes.getLong();
      records.times()[i] = MICROSECONDS.toNanos(bytes.getLong());
    }
    return records;
  }

  private static Stamp stamp(Response epoch, Response seq) {
    return new Stamp(id(epoch), seq.toLong());
  }

  private static boolean flag(Response number) {
    return number.toInteger() == 1;
  }

  private static long nanos(Response micros) {
    return MICROSECONDS.toNanos(micros.toLong());
  }

  private static long micros(long nanos) {
    return NANOSECONDS.toMicros(nanos);
  }

  private static long id(Response hex) {
    return HexFormat.fromHexDigitsToLong(hex.toString());
  }

  private static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }
}
