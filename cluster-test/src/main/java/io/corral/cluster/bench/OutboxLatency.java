package io.corral.cluster.bench;

import static io.vertx.core.Future.succeededFuture;

import io.corral.Invalidation;
import io.corral.cluster.outbox.PriceList;
import io.corral.cluster.outbox.PriceList.Node;
import io.corral.testing.Processes;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntConsumer;

/**
 * Times an {@code UPDATE} that is typed into psql until three nodes all serve the new price:
 * through one relay, which is the slowest case, and in turns with a writer that invalidates by
 * itself.
 */
public final class OutboxLatency {
  private static final int UPDATES = 200;
  private static final double GOAL_MILLIS = 100;

  /** So that each update finds the relay idle, and at another point of its polls. */
  private static final Duration PAUSE = Duration.ofMillis(137);

  private OutboxLatency() {}

  /** Exits with 1 if the goal is missed. */
  public static void main(String[] arguments) throws IOException {
    List<Double> relayed = new ArrayList<>();
    List<Double> direct = new ArrayList<>();
    try (Processes processes = new Processes("outbox");
        PriceList shop = new PriceList(processes, 2 * UPDATES);
        Psql psql = shop.psql();
        Psql withoutTriggers = shop.psql()) {
      withoutTriggers.run("SET session_replication_role = replica;");
      System.out.println(
          "Starting three nodes, one of them a relay. Logs: " + processes.directory());
      List<Node> nodes = List.of(shop.addNode(true), shop.addNode(false), shop.addNode(false));
      PriceList.awaitEachOther(nodes);
      for (int id = 1; id <= UPDATES; id++) {
        relayed.add(time(nodes, id, key -> psql.type(update(key))));
        direct.add(
            time(
                nodes,
                UPDATES + id,
                key -> updateAndInvalidate(withoutTriggers, nodes.get(0), key)));
      }
    }
    System.exit(report(relayed, direct) ? 0 : 1);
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

  private static boolean report(List<Double> relayed, List<Double> direct) {
    System.out.printf(
        "%nFrom typing an UPDATE until all three nodes serve it, %d times each:%n", UPDATES);
    double median = describe("Through the outbox", relayed);
    double floor = describe("Invalidated by the writer", direct);
    System.out.printf(
        Locale.ROOT,
        "The ratio of the medians is %.1f. Goal, a median of at most %.0f ms: %s.%n",
        median / floor,
        GOAL_MILLIS,
        median <= GOAL_MILLIS ? "met" : "MISSED");
    System.out.println(Machine.describe());
    return median <= GOAL_MILLIS;
  }

  /** Returns the median. */
  private static double describe(String title, List<Double> millis) {
    List<Double> sorted = millis.stream().sorted().toList();
    System.out.printf(
        Locale.ROOT,
        "%s: first %.1f ms, median %.1f ms, p95 %.1f ms, slowest %.1f ms.%n",
        title,
        millis.get(0),
        sorted.get(UPDATES / 2),
        sorted.get(UPDATES * 95 / 100),
        sorted.get(UPDATES - 1));
    return sorted.get(UPDATES / 2);
  }
}
