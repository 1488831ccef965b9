package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands, against nodes that share a Redis. */
@Tag("slow")
class ClusterCommandsTest {
  @Test
  void reportsCoverEveryNodeAndLosingRedisShows() {
    Vertx vertx = Vertx.vertx();
    Site site = new Site(vertx);
    int[] ports = {Ports.free(), Ports.free()};
    String yaml =
        """
        namespace: shop
        redis: %s
        confirmTimeout: 3s
        cluster: {port: %d, members: ["127.0.0.1:%d"]}
        http: {port: 0}
        caches: {page: {ttl: %s, loader: {url: "%s/{key}"}}}
        """;
    try (RedisServer redis = new RedisServer();
        TestNode one =
            TestNode.start(yaml.formatted(redis.url(), ports[0], ports[0], "1h", site.url()));
        TestNode two =
            TestNode.start(yaml.formatted(redis.url(), ports[1], ports[0], "2h", site.url()))) {
      Cli first = Cli.at(one);
      Cli second = Cli.at(two);
      Await.until(
          () ->
              assertThat(first.run("status", "--nodes", "2").out())
                  .startsWith("Healthy: 2 nodes."));
      assertThat(first.ok("status").out())
          .contains("Note: option caches.page.ttl differs: \"1h\" on ");
      assertThat(first.run("status", "--nodes", "3").exits(7).out()).contains("only 2 of 3 nodes");

      Stream.of(first, first, second, second, second).forEach(cli -> cli.ok("get", "page", "42"));
      JsonObject savings =
          first.ok("savings", "--origin-cost", "1000", "--redis-cost", "50", "--json").json();
      assertThat(savings.getLong("reads")).isEqualTo(5);
      assertThat(savings.getLong("loadedKeys")).isEqualTo(site.requests("/42"));
      assertThat(savings.getDouble("saving")).isEqualTo(950 - 200.0 * site.requests("/42"));
      assertThat(second.ok("inspect", "page", "42").lines())
          .filteredOn(line -> line.matches(".* 1 fresh .* /42"))
          .hasSize(3)
          .last()
          .asString()
          .startsWith("Redis");

      redis.kill();
      assertThat(first.run("invalidate", "page", "42").failure(4)).startsWith("UNCONFIRMED: ");
      Await.until(
          () ->
              assertThat(first.run("status").exits(7).out())
                  .startsWith("Unhealthy:")
                  .contains("have no lease", "waiting for Redis"));
      assertThat(first.run("status", "--json").exits(7).json().getBoolean("healthy")).isFalse();
      assertThat(first.ok("inspect", "page", "42").lines())
          .anyMatch(line -> line.startsWith("Redis 1 unknown"));
    } finally {
      Await.result(vertx.close());
    }
  }
}
