package io.corral.impl.redis;

import static io.vertx.core.Future.failedFuture;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.config.Durations;
import io.vertx.core.Future;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/**
 * The log as the control hash, through the Lua scripts. Ids travel as hex, times as microseconds.
 */
final class RedisLog implements Log {
  private static final Script SYNC = Script.load("control.lua", "sync.lua");
  private static final Script APPEND = Script.load("control.lua", "append.lua");
  private static final Script LEAVE = Script.load("control.lua", "leave.lua");

  private final Topology redis;
  private final String key;
  private final Settings settings;
  private final Runnable beforeAppend;
  private final RandomGenerator candidates = new SplittableRandom(new SecureRandom().nextLong());

  RedisLog(Topology redis, String namespace, Settings settings, Runnable beforeAppend) {
    this.beforeAppend = beforeAppend;
    this.redis = redis;
    this.key = "corral:" + namespace + ":control";
    this.settings = settings;
  }

  @Override
  public Future<Synced> sync(Sync sync) {
    Stamp position = sync.position();
    return run(
            SYNC,
            Lane.SYNC,
            call ->
                call.arg(hex(sync.node()))
                    .arg(hex(position.epoch()))
                    .arg(position.seq())
                    .arg(sync.sawVersion())
                    .arg(sync.veteran() ? 1 : 0))
        .recover(failure -> failedFuture(explain(failure)))
        .map(
            reply ->
                new Synced(
                    flag(reply.get(1)),
                    records(stamp(reply.get(0), reply.get(2)), reply.get(3)),
                    reply.get(4).toLong(),
                    roster(reply.get(5)),
                    nanos(reply.get(6)),
                    reply.get(7).toLong(),
                    flag(reply.get(8)),
                    flag(reply.get(9))));
  }

  @Override
  public Future<Appended> append(long[] scopes) {
    beforeAppend.run();
    ByteBuffer packed = ByteBuffer.allocate(scopes.length * Long.BYTES);
    packed.asLongBuffer().put(scopes);
    return run(APPEND, Lane.APPEND, call -> call.arg(packed.array()))
        .map(
            reply ->
                new Appended(
                    stamp(reply.get(0), reply.get(1)),
                    roster(reply.get(2)),
                    nanos(reply.get(3)),
                    flag(reply.get(4))));
  }

  @Override
  public Future<Void> leave(long node) {
    return run(LEAVE, Lane.SYNC, call -> call.arg(hex(node))).mapEmpty();
  }

  private Future<Response> run(Script script, Lane lane, UnaryOperator<Request> arguments) {
    return redis
        .failoverOverlap()
        .compose(
            overlap ->
                script.run(
                    redis,
                    lane,
                    List.of(key),
                    call -> arguments.apply(withSettings(call, overlap)).arg(redis.term())));
  }

  private Request withSettings(Request call, long overlap) {
    // Odd, so never Stamp.NONE's epoch; and new each time, or a repeat could revive a lost epoch.
    return call.arg(hex(candidates.nextLong() | 1))
        .arg(NANOSECONDS.toMicros(settings.lease()))
        .arg(settings.logWindow())
        .arg(NANOSECONDS.toMicros(settings.rideThrough()))
        .arg(NANOSECONDS.toMicros(overlap));
  }

  private static Throwable explain(Throwable failure) {
    if (RedisErrors.is(failure, "MOVED")) {
      return new Refusal(
          "Redis redirects commands, as a Redis Cluster does; set redis.type to cluster");
    }
    return RedisErrors.is(failure, "DIFFERS") ? differs(failure) : failure;
  }

  /** Words the reply {@code DIFFERS name ours theirs}. */
  private static Refusal differs(Throwable failure) {
    String[] words = RedisErrors.replyOf(failure).split(" ", -1);
    UnaryOperator<String> shown =
        words[1].equals("logWindow")
            ? UnaryOperator.identity()
            : micros -> Durations.format(MICROSECONDS.toNanos(Long.parseLong(micros)));
    return new Mismatch(
        String.format(
            "%s is %s here and %s on the running nodes; use the same, or stop them all first",
            words[1], shown.apply(words[2]), shown.apply(words[3])));
  }

  private static List<Member> roster(Response flat) {
    List<Member> members = new ArrayList<>();
    for (int i = 0; i < flat.size(); i += 4) {
      members.add(
          new Member(
              id(flat.get(i)), nanos(flat.get(i + 1)), stamp(flat.get(i + 2), flat.get(i + 3))));
    }
    return members;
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

  private static long id(Response hex) {
    return HexFormat.fromHexDigitsToLong(hex.toString());
  }

  private static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }
}
