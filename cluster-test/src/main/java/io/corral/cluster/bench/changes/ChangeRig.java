package io.corral.cluster.bench.changes;

import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Trio;
import io.corral.cluster.bench.outbox.Pgbench;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.outbox.PriceTable;
import io.corral.testing.PostgresServer;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;

/**
 * Three nodes that all run the stream, and two servers with {@code fsync} on.
 *
 * <p>The outbox has a server of its own, so that its writers pay neither for {@code
 * wal_level=logical} nor for a slot that decodes their WAL. The slot's reader is also its relay.
 */
final class ChangeRig implements AutoCloseable {
  /** The schema, on each server, whose products neither a trigger nor the stream follows. */
  static final String PLAIN = "plain";

  final PostgresServer streamed;
  final PriceTable outbox;
  final Trio trio;
  final Endpoint reader;

  /** A node that does not read the slot. */
  final Endpoint other;

  ChangeRig(Run run) {
    outbox = new PriceTable(run.processes(), Pgbench.PRODUCTS);
    try (Psql psql = outbox.postgres().psql()) {
      Pgbench.copyProducts(psql, PLAIN);
    }
    streamed = new PostgresServer(run.processes(), "--wal_level=logical");
    try (Psql psql = streamed.psql()) {
      psql.run(
          """
          CREATE TABLE products (id int PRIMARY KEY, price int);
          INSERT INTO products SELECT generate_series(1, %d), 0;
          CREATE TABLE imports (id serial PRIMARY KEY, price int);"""
              .formatted(Pgbench.PRODUCTS));
      Pgbench.copyProducts(psql, PLAIN);
    }
    // Without the ratio, a full collection leaves some dead objects in place.
    trio = Trio.start(run, ChangeNode.class, "-XX:MarkSweepDeadRatio=0");
    reader = trio.nodes().get(0);
    other = trio.nodes().get(1);
    trio.callAll("/declare?cache=" + ChangeNode.STREAMED + addressOf(streamed));
    trio.callAll("/declare?cache=" + ChangeNode.RELAYED + addressOf(outbox.postgres()));
    // One after another, so that the first takes the slot.
    trio.nodes().forEach(node -> call(node, "/follow?" + addressOf(streamed)));
    call(reader, "/relay?" + addressOf(outbox.postgres()));
    Wait.until(
        "the nodes have heard of the reader",
        () -> trio.nodes().stream().allMatch(node -> status(node).slotReader() != null));
  }

  static String call(Endpoint node, String command) {
    return Wait.result(node.get(command)).body().toString();
  }

  static NodeStatus status(Endpoint node) {
    return new NodeStatus(new JsonObject(call(node, "/status")));
  }

  /** The ms until a barrier has passed, on a node that must ask the reader. */
  Future<Double> barrier() {
    return other.get("/barrier").map(reply -> Double.valueOf(reply.body().toString()));
  }

  /** Throws if the slot has moved, since the figures would then be of the wrong node. */
  void requireSameReader() {
    if (!status(reader).readsTheSlot()) {
      throw new IllegalStateException("another node has taken the slot");
    }
  }

  @Override
  public void close() {
    outbox.close();
  }

  private static String addressOf(PostgresServer server) {
    return "&url=%s&password=%s".formatted(Endpoint.segment(server.url()), server.password());
  }
}
