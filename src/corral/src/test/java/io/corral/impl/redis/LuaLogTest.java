package io.corral.impl.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.testing.Await;
import io.corral.testing.RedisServer;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Redis;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LuaLogTest extends LogContract {
  private static RedisServer server;
  private static Vertx vertx;
  private static Redis client;

  @BeforeAll
  static void start() {
    server = new RedisServer();
    vertx = Vertx.vertx();
    client = Redis.createClient(vertx, server.url());
  }

  @AfterAll
  static void stop() {
    Await.result(vertx.close());
    server.close();
  }

  @Override
  LogUnderTest create() {
    return new LuaLog(server, client);
  }

  @Test
  void namespaceInALaterFormatIsRefusedAndLeftAlone() {
    LogUnderTest log = create();
    server.call("HSET", "corral:shop:control", "format", "2");

    assertThatThrownBy(() -> new LogClient(log, 1, PLAIN).append(7))
        .hasMessageContaining("format 2");
    assertThat(server.call("HLEN", "corral:shop:control")).isEqualTo(1L);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9})
  void modelAnswersEveryCallOfARandomHistoryAsTheScriptsDo(long seed) {
    assertThat(RandomHistory.of(new ModelLog(true), seed, true))
        .containsExactlyElementsOf(RandomHistory.of(create(), seed, true));
  }

  @Test
  void soItDoesOnAServerWithoutInfo() {
    try (RedisServer untold = new RedisServer("--rename-command", "INFO", "")) {
      LogUnderTest scripts = new LuaLog(untold, Redis.createClient(vertx, untold.url()));

      assertThat(RandomHistory.of(new ModelLog(false), 1, false))
          .containsExactlyElementsOf(RandomHistory.of(scripts, 1, false));
    }
  }
}
