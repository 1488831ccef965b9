package io.corral.web;

import static io.corral.web.SmallNode.KB;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Bus;
import io.corral.testing.Client.Reply;
import io.corral.testing.Status;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Reads of many keys, on a node that answers with at most 1.28MB of values. */
@ExtendWith(VertxExtension.class)
class GetAllSizeTest {
  private static final String VALUE = "x".repeat(20 * KB);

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
  void valuesUpToTheLimitArriveOverHttpAndTheBus(Vertx vertx) {
    JsonObject keys = keysOf(60, VALUE);
    JsonObject expected =
        JsonObject.of("values", new JsonObject(Map.<String, Object>copyOf(node.origin)));

    assertThat(expected.equals(new JsonObject(post(keys).body()))).isTrue();
    listening(vertx);
    assertThat(expected.equals(Await.result(Bus.request(vertx, "corral.product", "getAll", keys))))
        .isTrue();
  }

  @Test
  void tooManyBytesOverHttpAreRefusedBeforeMostAreLoaded() {
    assertThat(post(keysOf(5000, VALUE)).problem(413, "TOO_LARGE")).contains("fewer keys");

    assertFewLoads();
  }

  @Test
  void tooManyBytesOverTheBusAreRefusedBeforeMostAreLoaded(Vertx vertx) {
    listening(vertx);

    assertThat(Bus.refusal(Bus.request(vertx, "corral.product", "getAll", keysOf(5000, VALUE))))
        .hasMessageStartingWith("TOO_LARGE");

    assertFewLoads();
  }

  @Test
  void textIsChargedWithItsEscapes() {
    assertThat(post(keysOf(60, "\1".repeat(20 * KB))).problem(413, "TOO_LARGE"))
        .contains("maxMemory");
  }

  private void assertFewLoads() {
    node.awaitNoWork();
    assertThat(Status.count(node.corral, "key_loaded")).isBetween(60L, 1000L);
  }

  private static void listening(Vertx vertx) {
    Bus.whenListening(vertx, "corral.product", "absent");
  }

  private JsonObject keysOf(int count, String value) {
    List<String> keys = IntStream.range(0, count).mapToObj(Integer::toString).toList();
    keys.forEach(key -> node.origin.put(key, value));
    return JsonObject.of("keys", keys);
  }

  private Reply post(JsonObject keys) {
    return node.client.post("/v1/caches/product/get-all", keys.encode());
  }
}
