package io.corral.node;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.testing.Ports;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class NodeClientTest {
  @Test
  void aNodesRefusalIsPassedOnWithTheWayOut() {
    try (TestNode node = TestNode.start("http: {port: 0, token: hunter2}")) {
      String url = node.node().url() + "/";

      assertThatThrownBy(() -> warm(url, ""))
          .hasMessageStartingWith("UNAUTHORIZED: set CORRAL_TOKEN");
      assertThatThrownBy(() -> warm(url, "hunter2"))
          .hasMessageStartingWith("UNKNOWN_CACHE: cache \"page\"");
    }
  }

  @Test
  void anotherServersAnswerIsNoSuccess(Vertx vertx) {
    assertThatThrownBy(() -> warm(new Site(vertx).url(), ""))
        .hasMessageContaining("answered 200, and not as a Corral node does");
  }

  @Test
  void aNodeThatIsNotRunningIsNamed() {
    String url = "http://127.0.0.1:" + Ports.free();

    assertThatThrownBy(() -> warm(url, "")).hasMessageStartingWith("cannot connect to " + url);
  }

  @Test
  void aBadUrlOrTokenIsRefusedButNotShown() {
    assertThatThrownBy(() -> new NodeClient("http://me:hunter2@127.0.0.1", Map.of()))
        .hasMessageStartingWith("--url must")
        .hasMessageNotContaining("hunter2");
    assertThatThrownBy(
            () -> new NodeClient("http://127.0.0.1", Map.of("CORRAL_TOKEN", "hunter2\n")))
        .hasMessageStartingWith("CORRAL_TOKEN must")
        .hasMessageNotContaining("hunter2");
  }

  private static void warm(String url, String token) throws IOException, InterruptedException {
    new NodeClient(url, Map.of("CORRAL_TOKEN", token))
        .send("POST", "/v1/caches/page/warm", JsonObject.of("keys", List.of("1")));
  }
}
