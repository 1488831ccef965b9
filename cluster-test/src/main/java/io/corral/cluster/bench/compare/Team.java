package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.bench.contenders.Place;
import io.corral.cluster.bench.contenders.Worker;
import io.corral.cluster.http.Endpoint;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** One contender's three JVMs and its Redis, with one cache open at a time. */
final class Team implements AutoCloseable {
  static final int NODES = 3;
  static final int CALLERS = 64;

  private final Contender contender;
  private final RedisServer redis;
  private final List<Child> jvms = new ArrayList<>();
  private final List<Endpoint> nodes = new ArrayList<>();
  private int caches;
  private int revision;

  Team(Vertx vertx, Processes processes, Contender contender, RedisServer redis) {
    this(vertx, processes, contender, redis, node -> redis.url());
  }

  /** Each node reaches Redis at the URL for its index. */
  Team(
      Vertx vertx,
      Processes processes,
      Contender contender,
      RedisServer redis,
      IntFunction<String> urls) {
    this.contender = contender;
    this.redis = redis;
    String cluster = processes.directory().getFileName() + "-" + contender.id();
    int firstMember = Ports.free();
    List<Integer> ports = IntStream.range(0, NODES).mapToObj(node -> Ports.free()).toList();
    for (int i = 0; i < NODES; i++) {
      Place place =
          new Place(i, urls.apply(i), cluster, i == 0 ? firstMember : Ports.free(), firstMember);
      jvms.add(
          processes.start(
              contender.id() + "-" + (i + 1),
              Jvm.command(
                  Launch.flags(),
                  Launch.classpath(contender),
                  Worker.class,
                  contender.name(),
                  place.text(),
                  "" + ports.get(i))));
      nodes.add(new Endpoint(vertx, ports.get(i)));
      // Members that find no cluster to join would each begin their own.
      jvms.get(0).awaitPort(ports.get(0));
    }
    for (int i = 1; i < NODES; i++) {
      jvms.get(i).awaitPort(ports.get(i));
    }
    callAll("awaitPeers", List.of(), NODES);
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

  Child jvm(int node) {
    return jvms.get(node);
  }

  /** Moves to a new cache, which every node has used for one load and one read. */
  void openCache(boolean cramped) {
    if (caches > 0) {
      callAll("discard", List.of());
    }
    caches++;
    callAll("open", List.of(), cramped ? 1 : 0);
    revise(0);
    fill(List.of("first read"));
  }

  /** Changes every value at the origin, whose loads take so long from now on. */
  int revise(long loadMillis) {
    callAll("origin", List.of(), ++revision, loadMillis);
    return revision;
  }

  /** Has one node after another read the keys, and fails if any answer is old. */
  void fill(List<String> keys) {
    for (int node = 0; node < NODES; node++) {
      call(node, "read", keys, CALLERS, 0);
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

  List<long[]> onAll(IntFunction<Future<long[]>> call) {
    return IntStream.range(0, NODES).mapToObj(call).toList().stream().map(Wait::result).toList();
  }

  Future<long[]> send(int node, String command, List<String> keys, long... numbers) {
    String path =
        "/"
            + command
            + "/cache"
            + caches
            + LongStream.of(numbers).mapToObj(number -> "/" + number).collect(Collectors.joining());
    return nodes
        .get(node)
        .send(HttpMethod.POST, path, Buffer.buffer(String.join("\n", keys)))
        .map(reply -> Json.decodeValue(reply.body(), long[].class));
  }

  /** With SIGTERM, on which a profiler writes its recording. */
  @Override
  public void close() {
    jvms.forEach(jvm -> jvm.handle().destroy());
    jvms.forEach(Child::awaitExit);
    redis.kill();
  }
}
