package io.corral.cluster.bench.outbox;

import static io.corral.cluster.bench.harness.MarkdownTable.verdict;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;
import static io.vertx.core.Future.succeededFuture;

import io.corral.Invalidation;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Rotation;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.outbox.PriceList;
import io.corral.cluster.outbox.PriceList.Node;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.DoubleSupplier;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/**
 * Times an {@code UPDATE} that is typed into psql until three nodes all serve the new price:
 * through one relay, which is the slowest case, and in turns with a writer that invalidates by
 * itself.
 *
 * <p>Each of 200 updates finds the relay idle. PostgreSQL 15 has {@code fsync} on. With one relay,
 * a commit waits up to one {@code pollInterval} of 25 ms.
 */
public final class OutboxLatency {
  private static final int UPDATES = 200;
  private static final double GOAL_MILLIS = 100;

  /** So that each update finds the relay idle, and at another point of its polls. */
  private static final Duration PAUSE = Duration.ofMillis(137);

  private OutboxLatency() {}

  public static boolean run(Run run) throws IOException {
    try (PriceList shop = new PriceList(run.processes(), 2 * UPDATES);
        Psql psql = shop.psql();
        Psql withoutTriggers = shop.psql()) {
      withoutTriggers.run("SET session_replication_role = replica;");
      List<Node> nodes = List.of(shop.addNode(true), shop.addNode(false), shop.addNode(false));
      PriceList.awaitEachOther(nodes);
      AtomicInteger ids = new AtomicInteger();
      DoubleSupplier relayed =
          () -> time(nodes, ids.incrementAndGet(), id -> psql.type(update(id)));
      DoubleSupplier direct =
          () ->
              time(
                  nodes,
                  ids.incrementAndGet(),
                  id -> updateAndInvalidate(withoutTriggers, nodes.get(0), id));
      List<Sample> millis =
          new Rotation(0, run.scaled(UPDATES)).interleave(List.of(relayed, direct));
      return report(millis.get(0), millis.get(1));
    }
  }

  private static String update(int id) {
    return "UPDATE products SET price = 35 WHERE id = " + id + ";";
  }

  private static void updateAndInvalidate(Psql psql, Node node, int id) {
    psql.run(update(id));
    Buffer body = new Invalidation().key("product", "" + id).toJson().toBuffer();
    Wait.result(node.http().send(HttpMethod.POST, "/v1/invalidations", body));
  }

  private static double time(List<Node> nodes, int id, IntConsumer edit) {
    for (Node node : nodes) {
      Wait.result(node.price(id));
      String source =
          Wait.result(node.http().get("/v1/caches/product/entries/" + id))
              .headers()
              .get("Cache-Status");
      if (!source.contains("local")) {
        throw new IllegalStateException("the old price is not in a node's memory: " + source);
      }
    }
    Wait.pass(PAUSE);
    long typedAt = System.nanoTime();
    edit.accept(id);
    List<Future<Long>> seen = nodes.stream().map(node -> whenServed(node, id)).toList();
    return (seen.stream().mapToLong(Wait::result).max().orElseThrow() - typedAt) / 1e6;
  }

  /**
   * Asks again 1 ms after each answer, and gives the time of the first answer with the new price.
   */
  private static Future<Long> whenServed(Node node, int id) {
    return node.price(id)
        .compose(
            price ->
                price == 35
                    ? succeededFuture(System.nanoTime())
                    : Vertx.currentContext().owner().timer(1).compose(due -> whenServed(node, id)));
  }

  private static boolean report(Sample relayed, Sample direct) {
    MarkdownTable table =
        new MarkdownTable(
            "ms from an UPDATE until three nodes serve it", "First", "Median", "p95", "Slowest");
    table.row("Through the outbox", describe(relayed));
    table.row("Invalidated by the writer", describe(direct));
    table.print();
    boolean met = relayed.median() <= GOAL_MILLIS;
    System.out.printf(
        "The ratio of the medians is %s. Goal, a median of at most %s ms: %s.%n",
        relayed.over(direct), whole(GOAL_MILLIS), verdict(met));
    return met;
  }

  private static List<String> describe(Sample millis) {
    return Stream.of(millis.values().get(0), millis.median(), millis.percentile(95), millis.most())
        .map(MarkdownTable::decimal)
        .toList();
  }
}
