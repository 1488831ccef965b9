package io.corral.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Source;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.HttpOrigin;
import io.corral.cluster.http.NodeStatus;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.ClusterSetup;
import io.corral.cluster.nodes.NodeScript;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.nodes.Program.Answer;
import io.corral.cluster.programs.Application;
import io.corral.cluster.redis.RedisKind;
import io.corral.testing.Child;
import io.corral.testing.Ports;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The lease outlasts every wait here, so a node is off the roster only if it took itself off. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LeavingTest {
  private static final String ENTRIES = "/v1/caches/" + Application.CACHE + "/entries/";

  private static Cluster cluster;
  private static List<Program> applications;

  @BeforeAll
  static void startCluster() {
    cluster =
        new Cluster(
            "leaving",
            ClusterSetup.on(RedisKind.STANDALONE)
                .with("lease", "1h")
                .withCache("loadTimeout", "1h"));
    applications = cluster.nodes(3);
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  /** First, since the others use up the applications. */
  @Test
  @Order(1)
  void nodeThatGetsSigtermGoesUnreadyDrainsHandsOverAndLeaves() throws IOException {
    HttpOrigin origin = cluster.origin();
    int port = Ports.free();
    Endpoint http = cluster.endpoint(port);
    Child node = cluster.processes().start("node", NodeScript.command(nodeFile(port)));
    node.await("is ready", () -> NodeScript.isReady(http));
    node.await("has met the others", () -> isRosterStable(http));
    String id = NodeScript.status(http).id();
    assertThat(roster()).contains(id);

    origin.hold("awaited");
    origin.hold("abandoned");
    Future<Endpoint.Reply> underWay = http.get(ENTRIES + "awaited");
    try (Socket impatient = new Socket(InetAddress.getLoopbackAddress(), port)) {
      String request = "GET " + ENTRIES + "abandoned HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n";
      impatient.getOutputStream().write(request.getBytes(UTF_8));
      Wait.until("the node leads both loads", () -> origin.loads() == 2);
    }
    Program follower = applications.get(0);
    Future<List<Answer>> followed = follower.startReads("awaited", 1);
    Future<List<Answer>> handedOver = follower.startReads("abandoned", 1);
    Wait.until("it has a follower", () -> follower.status().flights(Application.CACHE) == 2);

    node.signal("TERM");
    node.await("is unready", () -> !NodeScript.isReady(http));
    assertThat(underWay.isComplete()).isFalse();
    origin.release("awaited");
    assertThat(Wait.result(underWay).body().toJsonObject())
        .isEqualTo(origin.current("awaited").toJson());
    assertThat(Wait.result(followed).get(0).value()).isEqualTo(origin.current("awaited"));

    Wait.until("the follower takes over", () -> origin.loads("abandoned") == 2);
    origin.release("abandoned");
    assertThat(Wait.result(handedOver))
        .containsExactly(new Answer(origin.current("abandoned"), Source.ORIGIN));
    assertThat(node.awaitExit()).isEqualTo(143);
    assertThat(roster()).doesNotContain(id).contains(follower.status().id());
    assertThat(origin.loads()).isEqualTo(3);
  }

  @Test
  void applicationThatCallsSystemExitLeaves() {
    assertLeaves(applications.get(0), application -> application.commands().get("/exit"));
    assertThat(applications.get(0).process().awaitExit()).isZero();
  }

  @Test
  void applicationThatGetsSigtermLeaves() {
    assertLeaves(applications.get(1), application -> application.process().stop());
  }

  @Test
  void applicationThatClosesVertxLeaves() {
    assertLeaves(applications.get(2), application -> application.commands().get("/closeVertx"));
  }

  private static void assertLeaves(Program application, Consumer<Program> end) {
    // Its own shutdown hook closes Vert.x, which would hide whether Corral's does anything.
    application.call("/removeHook");
    String id = application.status().id();
    assertThat(roster()).contains(id);

    end.accept(application);

    Wait.until("it has left the roster", () -> !roster().contains(id));
  }

  /** MessagePack, in which each node's id is plain text. */
  private static String roster() {
    return cluster.redis().primary().server().text("HGET", Cluster.CONTROL, "roster");
  }

  private static boolean isRosterStable(Endpoint node) {
    List<NodeStatus> all = new ArrayList<>(List.of(NodeScript.status(node)));
    applications.forEach(application -> all.add(application.status()));
    return NodeStatus.isRosterStable(all);
  }

  private static Path nodeFile(int httpPort) throws IOException {
    String url = "http://" + Ports.LOOPBACK + ":" + cluster.origin().port() + "/{key}";
    JsonObject cache = cluster.setup().cache().copy().put("loader", JsonObject.of("url", url));
    JsonObject file =
        cluster
            .corralOptions()
            .put("cluster", cluster.clusterOptions(Ports.free()))
            .put("http", JsonObject.of("port", httpPort))
            .put("caches", JsonObject.of(Application.CACHE, cache));
    return Files.writeString(cluster.processes().directory().resolve("node.json"), file.encode());
  }
}
