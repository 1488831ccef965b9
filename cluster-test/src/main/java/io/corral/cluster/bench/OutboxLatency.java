package io.corral.cluster.bench;

import static io.vertx.core.Future.succeededFuture;

import io.corral.cluster.outbox.PriceList;
import io.corral.cluster.outbox.PriceList.Node;
import io.corral.cluster.process.Processes;
import io.corral.cluster.process.Psql;
import io.corral.cluster.process.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Times an {@code UPDATE} that is typed into psql until three nodes all serve the new price. */
public final class OutboxLatency {
  private static final int UPDATES = 200;
  private static final double GOAL_MILLIS = 100;

  /** So that each update finds the relays asleep, and at another point of their polls. */
  private static final Duration PAUSE = Duration.ofMillis(137);

  private OutboxLatency() {}

  /** Exits with 1 if the goal is missed. */
  public static void main(String[] arguments) throws IOException {
    List<Double> millis = new ArrayList<>();
    try (Processes processes = new Processes("outbox");
        PriceList shop = new PriceList(processes, UPDATES);
        Psql psql = shop.psql()) {
      System.out.println("Starting three nodes, each a relay. Logs: " + processes.directory());
      List<Node> nodes = List.of(shop.addNode(true), shop.addNode(true), shop.addNode(true));
      PriceList.awaitEachOther(nodes);
      for (int id = 1; id <= UPDATES; id++) {
        millis.add(time(psql, nodes, id));
      }
    }
    System.exit(report(millis) ? 0 : 1);
  }

  private static double time(Psql psql, List<Node> nodes, int id) {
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
    psql.type("UPDATE products SET price = 35 WHERE id = " + id + ";");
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

  private static boolean report(List<Double> millis) {
    List<Double> sorted = millis.stream().sorted().toList();
    double median = sorted.get(UPDATES / 2);
    System.out.printf(
        Locale.ROOT,
        "%nFrom typing an UPDATE until all three nodes serve it, %d times: first %.1f ms, median %.1f ms,"
            + " p95 %.1f ms, slowest %.1f ms. Goal, a median of at most %.0f ms: %s.%n",
        UPDATES,
        millis.get(0),
        median,
        sorted.get(UPDATES * 95 / 100),
        sorted.get(UPDATES - 1),
        GOAL_MILLIS,
        median <= GOAL_MILLIS ? "met" : "MISSED");
    System.out.println(Machine.describe());
    return median <= GOAL_MILLIS;
  }
}
