package io.corral.cluster.demo;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.HttpOrigin;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.nodes.NodeScript;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Redis and three nodes in front of the origins of two caches. */
record Shop(HttpOrigin origin, ViewedOrigin viewed, List<Endpoint> nodes) {
  private static final int NODES = 3;

  // A product's ttl outlasts any replay, so that a key is loaded again only if it is invalidated.
  private static final String NODE_FILE =
      """
      namespace: demo
      redis: %s
      cluster: {name: %s, port: %d, members: ["127.0.0.1:%d"]}
      http: {port: %d}
      caches:
        product:
          ttl: 1d
          loader: {url: "http://127.0.0.1:%d/{key}"}
        viewed:
          ttl: 30s
          loader: {url: "http://127.0.0.1:%d/{key}"}
          writer: {url: "http://127.0.0.1:%<d/{key}", mode: behind}
      """;

  /** Returns once the nodes have all found each other. */
  static Shop open(Vertx vertx, Processes processes) throws IOException {
    HttpOrigin origin = HttpOrigin.start(vertx);
    ViewedOrigin viewed = ViewedOrigin.start(vertx);
    RedisServer redis = new RedisServer(processes, "--appendonly", "yes");
    List<Child> jvms = new ArrayList<>();
    List<Integer> httpPorts = new ArrayList<>();
    int firstMember = Ports.free();
    for (int node = 1; node <= NODES; node++) {
      int httpPort = Ports.free();
      Path file = processes.directory().resolve("node-" + node + ".yaml");
      Files.writeString(
          file,
          NODE_FILE.formatted(
              redis.url(),
              processes.directory().getFileName(),
              node == 1 ? firstMember : Ports.free(),
              firstMember,
              httpPort,
              origin.port(),
              viewed.port()));
      jvms.add(processes.start("node-" + node, NodeScript.command(file)));
      httpPorts.add(httpPort);
      // Members that find no cluster to join would each begin their own.
      awaitReady(jvms.get(0), new Endpoint(vertx, httpPorts.get(0)));
    }
    List<Endpoint> nodes = httpPorts.stream().map(port -> new Endpoint(vertx, port)).toList();
    for (int i = 0; i < NODES; i++) {
      awaitReady(jvms.get(i), nodes.get(i));
    }
    NodeStatus.awaitStableRoster(() -> nodes.stream().map(NodeScript::status).toList());
    return new Shop(origin, viewed, nodes);
  }

  static String pathOf(String key) {
    return "/v1/caches/product/entries/" + Endpoint.segment(key);
  }

  private static void awaitReady(Child jvm, Endpoint node) {
    jvm.await("is ready", () -> NodeScript.isReady(node));
  }
}
