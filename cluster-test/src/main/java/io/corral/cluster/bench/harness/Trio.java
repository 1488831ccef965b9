package io.corral.cluster.bench.harness;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.json.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/** Three measured JVMs, each of which takes commands over HTTP. */
public record Trio(List<Child> jvms, List<Endpoint> nodes) {
  public static final int NODES = 3;

  /** Starts a Redis and three {@link TrioNode}s, and returns once they have found each other. */
  public static Trio start(Run run, Class<?> program, String... jvmOptions) {
    List<String> options = Stream.concat(Jvm.OPTIONS.stream(), Stream.of(jvmOptions)).toList();
    String redis = new RedisServer(run.processes()).url();
    Trio trio =
        start(
            run,
            "node",
            node -> redis,
            place -> Jvm.command(options, Jvm.classpath(), program, place));
    NodeStatus.awaitStableRoster(
        () ->
            trio.callAll("/status").stream()
                .map(reply -> new NodeStatus(reply.body().toJsonObject()))
                .toList());
    return trio;
  }

  /**
   * Returns once all take commands.
   *
   * @param redis the URL for each node's index
   * @param command a JVM's command line, from the text of its {@link JvmAddresses}
   */
  public static Trio start(
      Run run, String name, IntFunction<String> redis, Function<String, List<String>> command) {
    List<JvmAddresses> places = places(run, name, redis, IntUnaryOperator.identity());
    List<Integer> ports = places.stream().map(JvmAddresses::commandPort).toList();
    List<Child> jvms = new ArrayList<>();
    for (JvmAddresses place : places) {
      jvms.add(
          run.processes().start(name + "-" + (place.index() + 1), command.apply(place.text())));
      // Members that find no cluster to join would each begin their own.
      jvms.get(0).awaitPort(ports.get(0));
    }
    for (int i = 1; i < NODES; i++) {
      jvms.get(i).awaitPort(ports.get(i));
    }
    return new Trio(jvms, ports.stream().map(port -> new Endpoint(run.vertx(), port)).toList());
  }

  /**
   * The places of a new cluster. With {@code toBus} giving the port that leads to an event bus's.
   */
  public static List<JvmAddresses> places(
      Run run, String name, IntFunction<String> redis, IntUnaryOperator toBus) {
    String cluster = run.processes().directory().getFileName() + "-" + name;
    int firstMember = Ports.free();
    List<JvmAddresses> places = new ArrayList<>();
    for (int i = 0; i < NODES; i++) {
      int member = i == 0 ? firstMember : Ports.free();
      int bus = Ports.free();
      places.add(
          new JvmAddresses(
              i,
              redis.apply(i),
              cluster,
              member,
              firstMember,
              Ports.free(),
              bus,
              toBus.applyAsInt(bus)));
    }
    return places;
  }

  /** Calls all nodes at once, and waits for their answers. */
  public List<Endpoint.Reply> callAll(String path) {
    List<Future<Endpoint.Reply>> calls = nodes.stream().map(node -> node.get(path)).toList();
    return calls.stream().map(Wait::result).toList();
  }

  public <T> List<T> callAll(String path, Class<T> answer) {
    return callAll(path).stream().map(reply -> Json.decodeValue(reply.body(), answer)).toList();
  }
}
