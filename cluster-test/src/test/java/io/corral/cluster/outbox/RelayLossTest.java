package io.corral.cluster.outbox;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.http.Endpoint;
import io.corral.cluster.nodes.NodeScript;
import io.corral.cluster.outbox.PriceList.Node;
import io.corral.testing.Processes;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The outbox between psql and real nodes. */
class RelayLossTest {
  private static final int UPDATES = 10_000;
  private static final int ROLLED_BACK = UPDATES + 1;

  @Test
  void killedRelayLosesNoUpdateAndARolledBackOneInvalidatesNothing() throws IOException {
    try (Processes processes = new Processes("relay-loss");
        PriceList shop = new PriceList(processes, ROLLED_BACK, "--fsync=off");
        Psql psql = shop.psql()) {
      Node reader = shop.addNode(/* relay= */ false);
      Node relay = shop.addNode(/* relay= */ true);
      assertThat(prices(reader)).hasSize(UPDATES).containsOnly(0);
      Wait.result(reader.price(ROLLED_BACK));
      PriceList.awaitEachOther(List.of(reader, relay));

      psql.run("BEGIN;" + updates(ROLLED_BACK, ROLLED_BACK) + "ROLLBACK;");
      psql.run(updates(1, 4900));
      // The relay is to die with rows that it has claimed, and that Redis has not logged.
      shop.redis().text("CLIENT", "PAUSE", Wait.TIMEOUT.toMillis(), "WRITE");
      psql.run(updates(4901, 5000));
      Wait.until("the relay has claimed rows", () -> count(psql, "due_at > now()") > 0);
      relay.process().kill();
      shop.redis().text("CLIENT", "UNPAUSE");
      psql.run(updates(5001, UPDATES));

      int backlog = count(psql, "true");
      assertThat(backlog).isGreaterThanOrEqualTo(5100);
      Wait.until("the reader has a lease", () -> NodeScript.status(reader.http()).isLeased());
      assertThat(Wait.result(reader.price(UPDATES))).as("without a relay").isZero();
      Wait.until(
          "the reader's metrics show the backlog",
          () -> metrics(reader).contains("corral_outbox_backlog " + backlog + ".0"));
      assertThat(metrics(reader)).contains("corral_outbox_age_seconds ");

      Node successor = shop.addNode(/* relay= */ true);
      successor.process().await("has emptied the outbox", () -> count(psql, "true") == 0);

      assertThat(prices(reader)).hasSize(UPDATES).containsOnly(1);
      // Had anything invalidated all keys at once, the prices above would prove nothing.
      assertThat(
              Wait.result(reader.http().get("/v1/caches/product/entries/" + ROLLED_BACK))
                  .headers()
                  .get("Cache-Status"))
          .contains("local");
      String relayed = "corral_outbox_rows_total{outcome=\"relayed\"} " + backlog + ".0";
      Wait.until("the successor has counted the rows", () -> metrics(successor).contains(relayed));
    }
  }

  /** Each is a transaction of its own. */
  private static String updates(int first, int last) {
    return IntStream.rangeClosed(first, last)
        .mapToObj(id -> "UPDATE products SET price = 1 WHERE id = " + id + ";")
        .collect(joining("\n"));
  }

  private static int count(Psql psql, String condition) {
    return Integer.parseInt(
        psql.run("SELECT count(*) FROM corral_outbox WHERE " + condition + ";"));
  }

  private static List<Object> prices(Node node) {
    List<Object> prices = new ArrayList<>();
    for (int first = 1; first <= UPDATES; first += 1000) {
      List<String> keys = IntStream.range(first, first + 1000).mapToObj(String::valueOf).toList();
      Buffer body = JsonObject.of("keys", keys).toBuffer();
      Endpoint.Reply reply =
          Wait.result(node.http().send(HttpMethod.POST, "/v1/caches/product/get-all", body));
      prices.addAll(reply.body().toJsonObject().getJsonObject("values").getMap().values());
    }
    return prices;
  }

  private static String metrics(Node node) {
    return Wait.result(node.http().get("/metrics")).body().toString();
  }
}
