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
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** The shop's servers, seeded and ready for edits: PostgreSQL, Redis, three nodes and Varnish. */
final class Stack {
  static final int NODES = 3;
  static final int PRODUCTS = 25_000;

  private static final Path EXAMPLE = Checkout.resolve("examples/catalog");

  final Processes processes;
  final PostgresServer postgres;
  final RedisServer redis;
  final int port = Ports.free();
  final List<Node> nodes = new ArrayList<>();

  /** One JVM of the example. */
  final class Node {
    final int port = Ports.free();
    final Endpoint http;
    private final String name;
    private final List<String> command;
    Child process;

    private Node(Vertx vertx, String name, JsonObject config) throws IOException {
      this.name = name;
      http = new Endpoint(vertx, port);
      Path file = processes.directory().resolve(name + ".json");
      Files.writeString(file, config.put("port", port).encodePrettily());
      String libraries = Files.readString(EXAMPLE.resolve("target/classpath"));
      command =
          Jvm.command(
              Jvm.OPTIONS,
              List.of("" + EXAMPLE.resolve("target/classes"), libraries),
              "example.catalog.Main",
              "" + file);
      process = processes.start(name, command);
    }

    void restart() {
      process = processes.start(name, command);
      process.awaitPort(port);
    }

    NodeStatus status() {
      return new NodeStatus(Wait.result(http.get("/corral/v1/status")).body().toJsonObject());
    }

    /** The sum of a metric's series. */
    double metric(String metric) {
      return Wait.result(http.get("/metrics"))
          .body()
          .toString()
          .lines()
          .filter(line -> line.startsWith(metric + "{") || line.startsWith(metric + " "))
          .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
          .sum();
    }
  }

  /**
   * Starts them.
   *
   * @param relays which nodes, from 0, relay the outbox
   * @param moreVcl goes after the shop's own
   */
  Stack(Vertx vertx, Processes processes, IntPredicate relays, String moreVcl) throws IOException {
    this.processes = processes;
    redis = new RedisServer(processes, "--appendonly", "yes");
    postgres = new PostgresServer(processes, "--shared_preload_libraries=pg_stat_statements");
    try (Psql psql = postgres.psql()) {
      psql.run("CREATE EXTENSION pg_stat_statements;");
      psql.run(Files.readString(Checkout.resolve("conf/outbox.sql")));
      psql.run(Files.readString(EXAMPLE.resolve("sql/schema.sql")));
      startNodes(vertx, relays);
      psql.run(Files.readString(EXAMPLE.resolve("sql/seed.sql")));
    }
    startVarnish(moreVcl);
    nodes.forEach(node -> node.process.awaitPort(node.port));
    awaitRelay();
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

  /** Waits until a new row of the outbox, and all before it, have been confirmed. */
  void awaitRelay() {
    try (Psql psql = postgres.psql()) {
      psql.run("SELECT invalidate_tag('ready');");
      Wait.until(
          "the outbox is empty", () -> psql.run("SELECT count(*) FROM corral_outbox;").equals("0"));
    }
  }

  private void startNodes(Vertx vertx, IntPredicate relays) throws IOException {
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
              "database", postgres.url(),
              "password", postgres.password(),
              "relay", relays.test(i));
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
