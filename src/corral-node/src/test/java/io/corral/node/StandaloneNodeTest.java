package io.corral.node;

import static io.corral.testing.Client.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(VertxExtension.class)
@Tag("slow")
class StandaloneNodeTest {

  @Test
  void aStartingNodeIsLiveButNotReady() {
    try (TestNode starting = TestNode.listen("http: {port: 0}")) {
      Client client = starting.client();
      assertThat(client.get("/health/live").status()).isEqualTo(200);
      assertThat(client.get("/metrics").status()).isEqualTo(200);
      assertThat(client.get("/health/ready").problem(503, "OVERLOADED")).contains("starting");
      client.get(entry("page", "1")).problem(503, "OVERLOADED");

      starting.node().join();

      assertThat(client.get("/health/ready").status()).isEqualTo(200);
    }
  }

  @Test
  void withoutRedisANodeStaysReadyAndServesButConfirmsNothing(Vertx vertx) {
    try (RedisServer redis = new RedisServer();
        TestNode node = TestNode.start(file(redis, new Site(vertx)) + "confirmTimeout: 100ms")) {
      Client client = node.client();

      redis.kill();

      Await.until(
          () -> assertThat(status(client).getJsonObject("lease").getBoolean("held")).isFalse());
      assertThat(client.get("/health/ready").status()).isEqualTo(200);
      assertThat(client.get(entry("page", "1")).body()).isEqualTo("/1");
      client.send("DELETE", entry("page", "1")).problem(503, "UNCONFIRMED");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mget", "info"})
  void aNodeThatStartedWithoutRedisIsNotReadyWhileThatThenLacksACommand(
      String command, Vertx vertx) {
    try (RedisServer redis =
        new RedisServer("--user", "default", "on", "nopass", "~*", "+@all", "-" + command)) {
      redis.kill();
      try (TestNode node = TestNode.start(file(redis, new Site(vertx)))) {
        Client client = node.client();
        assertThat(client.get("/health/ready").status()).isEqualTo(200);

        redis.start();

        Await.until(
            () ->
                assertThat(client.get("/health/ready").problem(503, "OVERLOADED"))
                    .contains("Redis"));
        assertThat(status(client).getString("redisRefusal")).containsIgnoringCase(command);
        assertThat(client.get("/v1/status").body()).contains("cannot use Redis");

        redis.call("ACL", "SETUSER", "default", "+" + command);

        Await.until(() -> assertThat(client.get("/health/ready").status()).isEqualTo(200));
        assertThat(status(client).containsKey("redisRefusal")).isFalse();
      }
    }
  }

  @Test
  void nodesOfOneClusterShareValuesAndInvalidations(Vertx vertx) {
    Site site = new Site(vertx);
    int first = Ports.free();
    String members = ", members: ['127.0.0.1:" + first + "']}";
    try (RedisServer redis = new RedisServer();
        TestNode a = TestNode.start(file(redis, site) + "cluster: {port: " + first + members);
        TestNode b =
            TestNode.start(file(redis, site) + "cluster: {port: " + Ports.free() + members)) {
      Await.until(() -> assertThat(status(a.client()).encode()).contains("\"reached\":true"));
      a.client().get(entry("page", "1"));
      assertThat(b.client().get(entry("page", "1")).body()).isEqualTo("/1");

      site.on("/1", asked -> asked.response().end("edited"));
      assertThat(a.client().send("DELETE", entry("page", "1")).status()).isEqualTo(204);

      assertThat(b.client().get(entry("page", "1")).body()).isEqualTo("edited");
    }
  }

  private static JsonObject status(Client client) {
    return new JsonObject(client.get("/v1/status").body());
  }

  private static String file(RedisServer redis, Site site) {
    return """
        namespace: test-%d
        redis: %s
        http: {port: 0}
        caches: {page: {ttl: 1h, loader: {url: "%s/{key}"}}}
        """
        .formatted(redis.port(), redis.url(), site.url());
  }
}
