package io.corral.cluster.bench.scale;

import io.corral.ClusterOptions;
import io.corral.Corral;
import io.corral.CorralCluster;
import io.corral.CorralOptions;
import io.corral.cluster.bench.harness.Measurement;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.http.NodeStatus;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A Redis, and clustered Vert.x instances in this JVM on which nodes can run. Each is a Hazelcast
 * member with its own threads, and they reach each other over TCP.
 */
public final class Host implements AutoCloseable {
  static final String NAMESPACE = "bench";

  /** A measurement that needs a host. It throws if a check fails. */
  public interface Part {
    void run(Host host, Run run);
  }

  /** A node with metrics on. */
  record Node(Corral corral, MeterRegistry meters) implements AutoCloseable {
    double gauge(String name) {
      return meters.get(name).gauge().value();
    }

    /** The reads that a source has answered, over all caches. */
    long gets(String source) {
      return (long)
          meters.get("corral.gets").tag("source", source).functionCounters().stream()
              .mapToDouble(FunctionCounter::count)
              .sum();
    }

    @Override
    public void close() {
      Wait.result(corral.close());
    }
  }

  private final String name;
  private final int firstPort = Ports.free();
  private final RedisServer redis;
  private final List<Vertx> members = new ArrayList<>();
  private final List<Context> contexts = new ArrayList<>();
  private final Redis client;
  private final RedisConnection bare;

  /** Runs the parts one after another, on one host. */
  public static Measurement running(Part... parts) {
    return run -> {
      try (Host host = new Host(run.processes())) {
        Stream.of(parts).forEach(part -> part.run(host, run));
      }
      return true;
    };
  }

  private Host(Processes processes) {
    name = processes.directory().getFileName().toString();
    redis = new RedisServer(processes);
    join(new ClusterOptions().setName(name).setPort(firstPort));
    client = Redis.createClient(members.get(0), redis.url());
    bare = Wait.result(client.connect());
  }

  /** The options with which one more member joins. */
  ClusterOptions newcomer() {
    return new ClusterOptions()
        .setName(name)
        .setPort(Ports.free())
        .setMembers(List.of(Ports.LOOPBACK + ":" + firstPort));
  }

  /** Starts it, and those before it, if need be. */
  Vertx member(int index) {
    while (members.size() <= index) {
      join(newcomer());
    }
    return members.get(index);
  }

  Context context(int member) {
    return contexts.get(member);
  }

  RedisServer redis() {
    return redis;
  }

  /** Sends a command on a plain pipelined connection of the first member, for a baseline. */
  Future<Response> bare(Command command, String... arguments) {
    Request request = Request.cmd(command);
    Stream.of(arguments).forEach(request::arg);
    return bare.send(request);
  }

  /** Runs {@link ClosedLoop} on the first member, and returns the calls a second. */
  double rate(int callers, int calls, IntFunction<Future<?>> call) {
    return Wait.result(ClosedLoop.count(context(0), callers, calls, call));
  }

  /** Starts a node with empty local tiers. What earlier ones left in Redis is still valid. */
  Node open() {
    return open(0, NAMESPACE);
  }

  Node open(int member, String namespace) {
    MeterRegistry meters = new SimpleMeterRegistry();
    CorralOptions options =
        new CorralOptions()
            .setNamespace(namespace)
            .setAddress(namespace)
            .setRedis(redis.url())
            .setMeterRegistry(meters);
    return new Node(Wait.result(Corral.create(member(member), options)), meters);
  }

  /** Starts a node on each of so many members, and waits until invalidations are confirmed. */
  List<Node> openCluster(int size) {
    List<Node> nodes = IntStream.range(0, size).mapToObj(i -> open(i, NAMESPACE)).toList();
    settle(nodes);
    return nodes;
  }

  static void settle(List<Node> nodes) {
    NodeStatus.awaitStableRoster(
        () ->
            nodes.stream()
                .map(node -> new NodeStatus(Wait.result(node.corral().status())))
                .toList());
    // In a new log, the first waits for any members that it does not know, which can outlast a
    // call.
    Corral first = nodes.get(0).corral();
    Wait.until(
        "an invalidation is confirmed",
        () -> Wait.result(first.invalidateTag("settled").map(true).otherwise(false)));
  }

  private void join(ClusterOptions options) {
    Vertx vertx = Wait.result(CorralCluster.join(options));
    members.add(vertx);
    contexts.add(vertx.getOrCreateContext());
  }

  @Override
  public void close() {
    Wait.result(client.close());
    members.forEach(member -> Wait.result(member.close()));
  }
}
