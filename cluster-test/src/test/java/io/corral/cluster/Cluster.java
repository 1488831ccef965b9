package io.corral.cluster;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.http.Origin;
import io.corral.cluster.process.Child;
import io.corral.cluster.process.Jvm;
import io.corral.cluster.process.Ports;
import io.corral.cluster.process.Processes;
import io.corral.cluster.process.RedisServer;
import io.corral.cluster.process.Wait;
import io.corral.cluster.programs.Application;
import io.corral.cluster.programs.BusClient;
import io.corral.cluster.programs.LoaderVerticle;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Redis, an origin, and any number of JVMs in one Hazelcast cluster. */
final class Cluster implements AutoCloseable {
  private final Processes processes = new Processes("test");
  private final String name = processes.directory().getFileName().toString();
  private final Vertx vertx = Vertx.vertx();
  private final Origin origin = Origin.start(vertx);
  private final RedisServer redis = RedisServer.start(processes);
  private final List<Program> nodes = new ArrayList<>();
  private final List<String> members = new ArrayList<>();

  Origin origin() {
    return origin;
  }

  /** Starts nodes until so many are running, and returns them once their roster is stable. */
  List<Program> nodes(int count) {
    nodes.removeIf(node -> !node.process().isAlive());
    while (nodes.size() < count) {
      nodes.add(start(Application.class, Jvm.classpath()));
      // Members that find no cluster to join would each begin their own.
      nodes.get(0).awaitReady();
    }
    nodes.forEach(Program::awaitReady);
    Wait.until(
        "the roster is stable",
        () -> NodeStatus.isRosterStable(nodes.stream().map(Program::status).toList()));
    return List.copyOf(nodes);
  }

  /** Adds a JVM that has Vert.x but not Corral. */
  Program startBusClient() {
    List<String> withoutCorral =
        Jvm.classpath().stream()
            .filter(entry -> !Path.of(entry).getFileName().toString().matches("corral-.*\\.jar"))
            .toList();
    Program client = start(BusClient.class, withoutCorral);
    client.awaitReady();
    return client;
  }

  @Override
  public void close() {
    processes.close();
    Wait.result(vertx.close());
  }

  private Program start(Class<?> main, List<String> classpath) {
    int clusterPort = Ports.free();
    int commandPort = Ports.free();
    members.add(Ports.LOOPBACK + ":" + clusterPort);
    JsonObject config =
        new JsonObject()
            .put("cluster", JsonObject.of("name", name, "port", clusterPort, "members", members))
            .put("corral", corralOptions())
            .put("originPort", origin.port())
            .put("commandPort", commandPort);
    Child process =
        processes.start(
            main.getSimpleName() + "-" + members.size(),
            Jvm.command(classpath, main, config.encode()));
    return new Program(process, commandPort, new Endpoint(vertx, commandPort));
  }

  private JsonObject corralOptions() {
    JsonObject cache =
        JsonObject.of("ttl", "1h", "loader", JsonObject.of("address", LoaderVerticle.ADDRESS));
    return JsonObject.of(
        "namespace", "shop", "redis", redis.url(), "caches", JsonObject.of(BusClient.CACHE, cache));
  }
}
