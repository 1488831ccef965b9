package io.corral.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.testing.Await;
import io.corral.testing.Client;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Which room a request takes until it is answered, and how much. */
@ExtendWith(VertxExtension.class)
class WaitingRequestsTest {
  private SmallNode node;

  @BeforeEach
  void start(Vertx vertx) {
    node = new SmallNode(vertx);
  }

  @AfterEach
  void allRoomComesBack() {
    node.awaitNoWork();
  }

  @Test
  void readThatWaitsPaysForItsHeaders() throws IOException {
    Promise<String> loaded = Promise.promise();
    CacheOptions options =
        new CacheOptions().setTtl(Duration.ofHours(1)).setLoadTimeout(Duration.ofMinutes(5));
    node.corral.cache("slow", String.class, options, (key, load) -> loaded.future());
    String head = node.client.head("GET", Client.entry("slow", "a")).strip();

    try (Socket socket = node.client.open(head + "\r\na: b".repeat(1000) + "\r\n\r\n")) {
      Await.until(() -> assertThat(node.held("reads")).isGreaterThan(128 * 1000));
      loaded.complete("value");

      assertThat(Client.read(socket).body()).isEqualTo("value");
    }
  }

  @Test
  void floodOfBodiesStopsNeitherAKeysInvalidationNorTheOffSwitch() {
    Runnable release = node.crowd();
    node.client.post("/v1/invalidations", "{\"tags\": [\"a\"]}").problem(503, "OVERLOADED");

    assertThat(node.client.send("PUT", "/v1/mode", "{\"mode\": \"normal\"}").status())
        .isEqualTo(204);
    assertThat(node.client.send("DELETE", Client.entry("product", "a")).status()).isEqualTo(204);
    release.run();
  }

  @Test
  void callersWhoShareAStatusGetACopyEach() {
    List<Future<JsonObject>> asked = Stream.generate(node.corral::status).limit(20).toList();

    for (Future<JsonObject> status : asked) {
      assertThat(Await.result(status).getJsonObject("caches").remove("product")).isNotNull();
    }
  }
}
