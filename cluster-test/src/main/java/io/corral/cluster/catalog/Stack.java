package io.corral.cluster.catalog;

import static io.corral.testing.Ports.LOOPBACK;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.testing.Checkout;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Ports;
import io.corral.testing.PostgresServer;
import io.corral.testing.Processes;
import io.corral.testing.ProxyServer;
import io.corral.testing.Psql;
import io.corral.testing.RedisServer;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** The shop's servers, seeded and ready for edits: PostgreSQL, Redis, three nodes and Varnish. */
final class Stack {
  static final int NODES = 3;
  static final int PRODUCTS = 25_000;

  private static final Path EXAMPLE = Checkout.resolve("examples/catalog");

  final Processes processes;
  final PostgresServer postgres;
  final RedisServer redis;

  /** The copy of the example's file that the nodes read. */
  final Path mappings;

  final int port = Ports.free();
  final List<Node> nodes = new ArrayList<>();
  private final String password = UUID.randomUUID().toString();

  /** One JVM of the example. */
  final class Node {
    final int port = Ports.free();
    final Endpoint http;

    /** They go past Varnish. */
    final Visitors visitors;

    final Child process;

    private Node(Vertx vertx, String name, JsonObject config) throws IOException {
      http = new Endpoint(vertx, port);
      visitors = new Visitors(vertx, port);
      Path file = processes.directory().resolve(name + ".json");
      Files.writeString(file, config.put("port", port).encodePrettily());
      String libraries = Files.readString(EXAMPLE.resolve("target/classpath"));
      List<String> command =
          Jvm.command(
              Jvm.OPTIONS,
              List.of("" + EXAMPLE.resolve("target/classes"), libraries),
              "example.catalog.Main",
              "" + file);
      process = processes.start(name, command);
    }

    /** Succeeds once all that has been committed is invalidated on every node. */
    Future<?> barrier() {
      return http.send(HttpMethod.POST, "/corral/v1/barrier");
    }

    NodeStatus status() {
      return new NodeStatus(Wait.result(http.get("/corral/v1/status")).body().toJsonObject());
    }

    /** The sum of those of a metric's series whose labels have this text. */
    double metric(String metric, String labels) {
      return Wait.result(http.get("/metrics"))
          .body()
          .toString()
          .lines()
          .filter(line -> line.startsWith(metric + "{") || line.startsWith(metric + " "))
          .filter(line -> line.contains(labels))
          .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
          .sum();
    }

    double metric(String metric) {
      return metric(metric, "");
    }
  }

  /**
   * Starts them.
   *
   * @param moreVcl goes after the shop's own
   */
  Stack(Vertx vertx, Processes processes, String moreVcl) throws IOException {
    this.processes = processes;
    redis = new RedisServer(processes, "--appendonly", "yes");
    postgres =
        new PostgresServer(
            processes,
            "--shared_preload_libraries=pg_stat_statements",
            "--wal_level=logical",
            "--max_slot_wal_keep_size=1GB");
    mappings =
        Files.copy(
            EXAMPLE.resolve("mappings.json"), processes.directory().resolve("mappings.json"));
    try (Psql psql = postgres.psql()) {
      psql.run("CREATE EXTENSION pg_stat_statements;");
      psql.run(Files.readString(EXAMPLE.resolve("sql/schema.sql")));
      psql.run("ALTER ROLE shop PASSWORD '" + password + "';");
      startNodes(vertx);
      psql.run(Files.readString(EXAMPLE.resolve("sql/seed.sql")));
    }
    startVarnish(moreVcl);
    nodes.forEach(node -> node.process.awaitPort(node.port));
    awaitStream();
    Endpoint varnish = new Endpoint(vertx, port);
    Wait.until(
        "Varnish keeps a page",
        () ->
            Wait.result(
                    varnish
                        .get("/")
                        .map(reply -> reply.headers().get("Cache-Status"))
                        .otherwise(""))
                .endsWith("varnish; hit"));
  }

  String url(String path) {
    return "http://" + LOOPBACK + ":" + port + path;
  }

  /** Waits until the change stream is read, and has invalidated all that was committed before. */
  void awaitStream() {
    Wait.until(
        "a barrier passes", () -> Wait.result(nodes.get(0).barrier().map(true).otherwise(false)));
  }

  private void startNodes(Vertx vertx) throws IOException {
    List<Integer> ports = Stream.generate(Ports::free).limit(NODES).toList();
    List<String> members = ports.stream().map(member -> LOOPBACK + ":" + member).toList();
    for (int i = 0; i < NODES; i++) {
      JsonObject config =
          JsonObject.of(
              "cluster",
                  JsonObject.of(
                      "name", "catalog-" + port, "port", ports.get(i), "members", members),
              "redis", redis.url(),
              "varnish", url(""),
              "database", postgres.url().replace("//postgres@", "//shop@"),
              "password", password,
              "mappings", "" + mappings);
      nodes.add(new Node(vertx, "node" + (i + 1), config));
    }
  }

  private void startVarnish(String moreVcl) throws IOException {
    String vcl = Files.readString(EXAMPLE.resolve("shop.vcl"));
    for (int i = 0; i < NODES; i++) {
      vcl = vcl.replace(":" + (8081 + i), ":" + nodes.get(i).port);
    }
    Path file = Files.writeString(processes.directory().resolve("shop.vcl"), vcl + moreVcl);
    // By default it drops connections once 20 wait for a thread, as in a burst on a busy machine.
    ProxyServer.varnish(processes, port, file, "-p", "thread_queue_limit=1000");
  }
}
