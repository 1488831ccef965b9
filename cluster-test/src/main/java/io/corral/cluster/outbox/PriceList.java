package io.corral.cluster.outbox;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.nodes.NodeScript;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.PostgresServer;
import io.corral.testing.Processes;
import io.corral.testing.Psql;
import io.corral.testing.RedisServer;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A {@link PriceTable} with Redis, and nodes from files. */
public final class PriceList implements AutoCloseable {
  private static final String NODE_FILE =
      """
      namespace: shop
      redis: %s
      cluster: {name: %s, port: %d, members: [%s]}
      http: {port: %d}
      outbox: {url: "%s", password: "%s", relay: %s}
      caches:
        product:
          ttl: 1d
          loader: {url: "http://127.0.0.1:%d/{key}"}
      """;

  /** A node's process, and its HTTP API. */
  public record Node(Child process, Endpoint http) {
    public Future<Integer> price(int id) {
      return http.get("/v1/caches/product/entries/" + id)
          .map(reply -> Integer.valueOf(reply.body().toString()));
    }

    public void awaitReady() {
      process.await("is ready", () -> NodeScript.isReady(http));
    }
  }

  private final Processes processes;
  private final RedisServer redis;
  private final PriceTable table;
  private final List<String> members = new ArrayList<>();

  /** The products have the ids 1 to {@code products}. */
  public PriceList(Processes processes, int products, String... postgresArguments) {
    this.processes = processes;
    redis = new RedisServer(processes);
    table = new PriceTable(processes, products, postgresArguments);
  }

  public static void awaitEachOther(List<Node> nodes) {
    nodes.forEach(Node::awaitReady);
    NodeStatus.awaitStableRoster(
        () -> nodes.stream().map(node -> NodeScript.status(node.http)).toList());
  }

  public RedisServer redis() {
    return redis;
  }

  public PostgresServer postgres() {
    return table.postgres();
  }

  public Psql psql() {
    return postgres().psql();
  }

  /** Starts a node that relays, or only watches the backlog. It waits only for the first. */
  public Node addNode(boolean relay, String... moreLines) throws IOException {
    int member = Ports.free();
    int http = Ports.free();
    String name = "node-" + (members.size() + 1);
    Path file =
        Files.writeString(
            processes.directory().resolve(name + ".yaml"),
            NODE_FILE.formatted(
                    redis.url(),
                    processes.directory().getFileName(),
                    member,
                    members.isEmpty() ? "" : members.get(0),
                    http,
                    table.postgres().url(),
                    table.postgres().password(),
                    relay,
                    table.originPort())
                + String.join("\n", moreLines));
    members.add("\"" + Ports.LOOPBACK + ":" + member + "\"");
    Node node =
        new Node(
            processes.start(name, NodeScript.command(file)), new Endpoint(table.vertx(), http));
    if (members.size() == 1) {
      // Members that find no cluster to join would each begin their own.
      node.awaitReady();
    }
    return node;
  }

  @Override
  public void close() {
    table.close();
  }
}
