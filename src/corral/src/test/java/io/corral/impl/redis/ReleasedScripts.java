package io.corral.impl.redis;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Stamp;
import io.corral.sim.Scripts;
import io.corral.sim.SimSetup;
import io.corral.testing.Await;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The scripts that the first release has, unchanged, called as it calls them. */
record ReleasedScripts(Topology redis, SimSetup setup, Stamp position) implements Scripts {
  private static final String FOLDER = "/io/corral/released/";

  @Override
  public Log.Synced sync(Log.Sync sync) {
    Response reply =
        run(
            "sync.lua",
            call ->
                call.arg(hex(sync.node()))
                    .arg(hex(position.epoch()))
                    .arg(position.seq())
                    .arg(sync.sawVersion())
                    .arg(sync.veteran() ? 1 : 0));
    LongBuffer pairs = ByteBuffer.wrap(reply.get(3).toBytes()).asLongBuffer();
    int count = pairs.limit() / 2;
    return new Log.Synced(
        reply.get(1).toInteger() == 1,
        new Records(
            stamp(reply.get(0), reply.get(2)),
            IntStream.range(0, count).mapToLong(i -> pairs.get(2 * i)).toArray(),
            IntStream.range(0, count).mapToLong(i -> 1000 * pairs.get(2 * i + 1)).toArray()),
        reply.get(4).toLong(),
        roster(reply.get(5)),
        1000 * reply.get(6).toLong(),
        "",
        reply.get(7).toLong(),
        0,
        1 - reply.get(8).toInteger(),
        reply.get(9).toInteger() == 1,
        List.of(),
        0);
  }

  @Override
  public Log.Appended append(long[] scopes) {
    ByteBuffer packed = ByteBuffer.allocate(scopes.length * Long.BYTES);
    packed.asLongBuffer().put(scopes);
    Response reply = run("append.lua", call -> call.arg(packed.array()));
    return new Log.Appended(
        stamp(reply.get(0), reply.get(1)),
        roster(reply.get(2)),
        1000 * reply.get(3).toLong(),
        reply.get(4).toInteger() == 1);
  }

  @Override
  public void leave(long node) {
    run("leave.lua", call -> call.arg(hex(node)));
  }

  private Response run(String script, UnaryOperator<Request> arguments) {
    Settings settings = setup.settings();
    UnaryOperator<Request> common =
        call ->
            call.arg(hex(ThreadLocalRandom.current().nextLong() | 1))
                .arg(settings.lease() / 1000)
                .arg(settings.logWindow())
                .arg(settings.rideThrough() / 1000)
                .arg(setup.overlap().longest() / 1000);
    return Await.result(
        Script.load(FOLDER + "control.lua", FOLDER + script)
            .run(
                redis,
                Lane.SYNC,
                List.of("corral:shop:control"),
                call -> arguments.apply(common.apply(call)).arg(0)));
  }

  private static List<Log.Member> roster(Response flat) {
    return IntStream.iterate(0, at -> at < flat.size(), at -> at + 4)
        .mapToObj(
            at ->
                new Log.Member(
                    HexFormat.fromHexDigitsToLong(flat.get(at).toString()),
                    1000 * flat.get(at + 1).toLong(),
                    stamp(flat.get(at + 2), flat.get(at + 3)),
                    0,
                    0))
        .toList();
  }

  private static Stamp stamp(Response epoch, Response seq) {
    return new Stamp(HexFormat.fromHexDigitsToLong(epoch.toString()), seq.toLong());
  }

  private static String hex(long id) {
    return HexFormat.of().toHexDigits(id);
  }
}
