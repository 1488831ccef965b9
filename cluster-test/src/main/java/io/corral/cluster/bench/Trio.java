package io.corral.cluster.bench;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.Json;
import java.util.ArrayList;
import java.util.List;

/** Redis and three JVMs, each of which runs a program that is a {@link Seat}. */
public record Trio(List<Endpoint> nodes) {
  public static final int NODES = 3;

  /** Returns once the nodes have all found each other. */
  public static Trio start(Vertx vertx, Processes processes, Class<?> program) {
    String redis = new RedisServer(processes).url();
    String cluster = processes.directory().getFileName().toString();
    int firstMember = Ports.free();
    List<Child> jvms = new ArrayList<>();
    List<Integer> ports = new ArrayList<>();
    for (int i = 0; i < NODES; i++) {
      ports.add(Ports.free());
      Seat seat =
          new Seat(
              i, redis, cluster, i == 0 ? firstMember : Ports.free(), firstMember, ports.get(i));
      jvms.add(
          processes.start(
              "node-" + (i + 1), Jvm.command(Jvm.classpath(), program, Json.encode(seat))));
      // Members that find no cluster to join would each begin their own.
      jvms.get(0).awaitPort(ports.get(0));
    }
    for (int i = 1; i < NODES; i++) {
      jvms.get(i).awaitPort(ports.get(i));
    }
    Trio trio = new Trio(ports.stream().map(port -> new Endpoint(vertx, port)).toList());
    Wait.until(
        "the nodes have found each other",
        () ->
            NodeStatus.isRosterStable(
                trio.callAll("/status").stream()
                    .map(reply -> new NodeStatus(reply.body().toJsonObject()))
                    .toList()));
    return trio;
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
