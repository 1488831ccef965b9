package io.corral.cluster.page;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.browser.Browser;
import io.corral.cluster.net.ProxyNetwork;
import io.corral.cluster.outbox.PriceTable;
import io.corral.cluster.page.Stage.Node;
import io.corral.cluster.redis.Fleet;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Checkout;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.ProxyServer;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.http.HttpMethod;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/** The page of three nodes with Sentinels, PostgreSQL and Varnish, as each of them is lost. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTroubleTest {
  // With no ride and a long overlap, a failover leaves the nodes without leases for the page to
  // show.
  private static final String NODE_FILE =
      """
      namespace: shop
      redis: %s
      lease: 3s
      rideThrough: 0s
      failoverOverlap: 5s
      cluster: {name: %s, port: %d, members: ["127.0.0.1:%d"]}
      outbox: {url: "%s", password: hunter2}
      edges: [{type: varnish, url: "http://127.0.0.1:%d"}]
      caches:
        product: {ttl: 1d, loader: {url: "http://127.0.0.1:%d/{key}"}}
      """;

  @AutoClose private final Stage stage = new Stage();
  @AutoClose private final ProxyNetwork network = new ProxyNetwork();
  @AutoClose private final PriceTable table = new PriceTable(stage.processes);
  private final Browser browser = stage.browser;
  private final int firstPort = Ports.free();
  private final int varnishPort = Ports.free();
  private final List<Node> nodes = new ArrayList<>();
  private Fleet redis;
  private Child varnish;

  @BeforeAll
  void start() throws IOException {
    sql(
        """
        CREATE ROLE relay LOGIN PASSWORD 'hunter2';
        GRANT ALL ON corral_outbox, corral_outbox_owner TO relay;""");
    startVarnish();
    redis = RedisKind.SENTINEL.start(stage.processes, network, "");
    nodes.add(startNode(firstPort));
    nodes.get(0).awaitReady();
    nodes.add(startNode(Ports.free()));
    nodes.add(startNode(Ports.free()));
    nodes.forEach(Node::awaitReady);
    open(0);
    browser.awaitText("#place", "3 nodes");
  }

  @AfterEach
  void nothingWasThrownAndNoPolicyWasBroken() {
    assertThat(browser.errors()).allMatch(error -> error.contains("Failed to load resource"));
  }

  @Test
  @Order(1)
  void outboxAndEdgeAreNamedWithTheirCausesUntilTheyWorkAgain() {
    varnish.endWith("TERM");
    sql(
        """
        REVOKE DELETE ON corral_outbox FROM relay;
        UPDATE products SET price = 1 WHERE id = 1;""");
    assertThat(stage.finding("The outbox has 1 row waiting")).contains("permission denied");
    assertThat(stage.finding("cannot purge varnish")).contains("Connection refused");
    stage.awaitLight("bad", "problem");

    sql("GRANT DELETE ON corral_outbox TO relay;");
    table.postgres().process().endWith("INT");
    startVarnish();
    browser.awaitText("#findings", "No node can read the outbox: Connection refused");
    assertThat(browser.text("body")).doesNotContain("hunter2");

    table.postgres().start();
    sql("INSERT INTO corral_outbox (invalidation) VALUES ('{\"kyes\": 1}');");
    browser.awaitText("#findings", "The outbox has 1 row set aside");
    stage.awaitLight("warn", "warning");
    sql("DELETE FROM corral_outbox WHERE set_aside_because IS NOT NULL;");
    stage.awaitLight("good", "healthy");
  }

  @Test
  @Order(2)
  void failoverIsAProblemWhileItLastsAndExplainsTheMissesAfterwards() {
    redis.primary().process().kill();
    browser.awaitText("#findings", "have no lease: ");
    stage.awaitLight("bad", "problem");

    browser.awaitText("#findings", "Redis failed over, restarted or was emptied");
    Wait.result(nodes.get(0).http().send(HttpMethod.DELETE, Stage.pathOf("product", "1")));
    Wait.until(
        "all three have leases, and no problem is left",
        () -> browser.text("#nodes .badge.good, #findings .note.bad").equals("held held held"));
  }

  @Test
  @Order(3)
  void killedNodeStaysNamedOnEveryPageUntilItIsBackOrDismissed() throws IOException {
    // No page is open to remember it.
    browser.open("about:blank");
    String killed = kill(2);
    for (int survivor = 0; survivor < 2; survivor++) {
      open(survivor);
      assertThat(stage.finding("is missing")).contains(killed, "without a goodbye");
      browser.awaitText("#nodes", "missing 127.0.0.1:");
      stage.awaitLight("bad", "problem");
    }

    nodes.set(2, startNode(Ports.free()));
    browser.awaitText("#place", "3 nodes, as seen by");
    assertThat(browser.text("#findings")).doesNotContain("missing");

    String killedAgain = kill(2);
    assertThat(stage.finding("is missing")).contains(killedAgain);
    assertThat(stage.command(nodes.get(0), 7, "status")).contains("is missing", killedAgain);
    browser.click("#findings button");
    browser.awaitText("#place", "2 nodes, as seen by");
    open(0);
    browser.awaitText("#place", "2 nodes, as seen by");

    // One that says goodbye is not missed.
    nodes.get(1).process().stop();
    browser.awaitText("#place", "1 node, as seen by");
    assertThat(browser.text("#findings")).doesNotContain("missing");
  }

  /** Returns how a note names its process. */
  private String kill(int index) {
    Child process = nodes.get(index).process();
    process.kill();
    return "process " + process.handle().pid() + " at 127.0.0.1:";
  }

  private void open(int index) {
    browser.open(nodes.get(index).http().url("/"));
  }

  private Node startNode(int port) throws IOException {
    return stage.startNode(
        "",
        NODE_FILE.formatted(
            redis.config().encode(),
            stage.processes.directory().getFileName(),
            port,
            firstPort,
            table.postgres().url().replace("postgres@", "relay@"),
            varnishPort,
            table.originPort()));
  }

  private void startVarnish() {
    varnish =
        ProxyServer.varnish(stage.processes, varnishPort, Checkout.resolve("conf/varnish.vcl"));
  }

  private void sql(String statements) {
    try (Psql psql = table.postgres().psql()) {
      psql.run(statements);
    }
  }
}
