package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.contenders.Moment;
import io.corral.cluster.bench.contenders.Shape;
import io.corral.cluster.bench.contenders.Worker;
import io.corral.cluster.bench.harness.JvmAddresses;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Trio;
import io.corral.cluster.net.Distance;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.Json;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One contender's three JVMs and its Redis, with one cache open at a time. */
final class Team implements AutoCloseable {
  static final int CALLERS = 64;

  private final Contender contender;
  private final Trio trio;
  private RedisServer redis;
  private boolean far;
  private int caches;
  private int revision;

  Team(Run run, Contender contender, RedisServer redis) {
    this(run, contender, redis, node -> redis.url());
  }

  /** Each node reaches Redis at the URL for its index. */
  Team(Run run, Contender contender, RedisServer redis, IntFunction<String> urls) {
    this.contender = contender;
    this.redis = redis;
    List<String> classpath = Launch.classpath(contender);
    trio =
        Trio.start(
            run,
            contender.id(),
            urls,
            place -> Jvm.command(Launch.flags(), classpath, Worker.class, place, contender.name()));
    callAll("awaitPeers", List.of(), Trio.NODES);
  }

  static List<String> keys(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(number -> prefix + number).toList();
  }

  Contender contender() {
    return contender;
  }

  RedisServer redis() {
    return redis;
  }

  /**
   * Has the JVMs, with all that they have compiled, form a new cluster with a new Redis, across the
   * distance. Their old nodes stay idle.
   */
  void moveAcross(Distance distance, Run run) {
    if (far) {
      return;
    }
    far = true;
    redis = new RedisServer(run.processes());
    String url = "redis://" + Ports.LOOPBACK + ":" + distance.to(redis.port());
    for (JvmAddresses place :
        Trio.places(run, "far-" + contender.id(), node -> url, distance::to)) {
      call(place.index(), "move", List.of(place.text()));
    }
    callAll("awaitPeers", List.of(), Trio.NODES);
  }

  /** The time that its JVMs' compilers have been at work. */
  Duration compiling() {
    return Duration.of(
        callAll("busy", List.of()).stream().mapToLong(micros -> micros[2]).sum(),
        ChronoUnit.MICROS);
  }

  Child jvm(int node) {
    return trio.jvms().get(node);
  }

  /** The processor time that Redis has used. */
  double redisSeconds() {
    return Double.parseDouble(redis.info("used_cpu_user"))
        + Double.parseDouble(redis.info("used_cpu_sys"));
  }

  /** Moves to a new cache of flat records, which every node has used for one read. */
  void openCache() {
    openCache(Shape.FLAT, /* cramped= */ false);
  }

  void openCache(Shape shape, boolean cramped) {
    if (caches > 0) {
      callAll("discard", List.of());
    }
    caches++;
    callAll("open", List.of(shape.name()), cramped ? 1 : 0);
    revise(0);
    fill(List.of("first read of " + caches));
  }

  /** Changes every value at the origin, whose loads take so long from now on. */
  int revise(long loadMillis) {
    callAll("origin", List.of(), ++revision, loadMillis);
    return revision;
  }

  /** Has one node after another read the keys, and fails if any answer is old. */
  void fill(List<String> keys) {
    for (int node = 0; node < Trio.NODES; node++) {
      call(node, "read", keys, CALLERS, 0);
    }
  }

  /** The milliseconds from one moment, at which all nodes begin, to the last answer. */
  double readTogether(IntFunction<List<String>> keys, IntUnaryOperator callers, long noticeMicros) {
    long start = Moment.now() + noticeMicros;
    List<long[]> ends =
        onAll(node -> send(node, "read", keys.apply(node), callers.applyAsInt(node), start));
    return (ends.stream().mapToLong(end -> end[0]).max().orElseThrow() - start) / 1e3;
  }

  /** Ends the run if a check of its work fails. */
  void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(contender.label() + " " + otherwise);
    }
  }

  /** By all nodes, since they started. */
  long loads() {
    return callAll("loads", List.of()).stream().mapToLong(loads -> loads[0]).sum();
  }

  long[] call(int node, String command, List<String> keys, long... numbers) {
    return Wait.result(send(node, command, keys, numbers));
  }

  List<long[]> callAll(String command, List<String> keys, long... numbers) {
    return onAll(node -> send(node, command, keys, numbers));
  }

  private List<long[]> onAll(IntFunction<Future<long[]>> call) {
    return IntStream.range(0, Trio.NODES).mapToObj(call).toList().stream()
        .map(Wait::result)
        .toList();
  }

  Future<long[]> send(int node, String command, List<String> keys, long... numbers) {
    String path =
        "/"
            + command
            + "/cache"
            + caches
            + LongStream.of(numbers).mapToObj(number -> "/" + number).collect(Collectors.joining());
    return trio.nodes()
        .get(node)
        .send(HttpMethod.POST, path, Buffer.buffer(String.join("\n", keys)))
        .map(reply -> Json.decodeValue(reply.body(), long[].class));
  }

  /** With SIGTERM, on which a profiler writes its recording. */
  @Override
  public void close() {
    trio.jvms().forEach(jvm -> jvm.handle().destroy());
    trio.jvms().forEach(Child::awaitExit);
    redis.kill();
  }
}
