package io.corral;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Certificates;
import io.corral.testing.NameServer;
import io.corral.testing.RedisFleet;
import io.corral.testing.RedisServer;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Redis under names that DNS and Compose allow, and {@link java.net.URI} does not. */
@Tag("slow")
class HostNamesTest {
  @AutoClose private static final NameServer DNS = new NameServer();

  @RegisterExtension final RedisFleet fleet = new RedisFleet();

  private final Vertx vertx = DNS.newVertx();
  private int keys;

  @AfterEach
  void close() {
    result(vertx.close());
  }

  @Test
  void standalone() {
    RedisServer redis = fleet.server();
    for (String name : List.of("shop_redis", "shop_redis_1.shop_default", "_a-", "redis.2shop")) {
      assertStores(List.of(redis), new RedisConfig("redis://" + name + ":" + redis.port() + "/3"));
    }
  }

  @Test
  void sentinels() {
    RedisServer primary = fleet.server();
    List<RedisServer> sentinels = fleet.sentinelsOf(primary);

    assertStores(
        List.of(primary),
        named("shop_sentinel", fleet.config(RedisConfig.Type.SENTINEL, sentinels)));
  }

  @Test
  void cluster() {
    List<RedisServer> shards = fleet.cluster(1000);
    // The shards then name no hosts, so that every one is reached by the endpoints' name.
    shards.forEach(
        shard ->
            shard.call("CONFIG", "SET", "cluster-preferred-endpoint-type", "unknown-endpoint"));

    assertStores(shards, named("shop_shard", fleet.config(RedisConfig.Type.CLUSTER, shards)));
  }

  @Test
  void certificateMustHaveTheNameAndNotOnlyItsAddress(@TempDir Path directory) throws Exception {
    fleet.useTls(Certificates.named(directory, "shop_redis", "*.shop_default"));
    List<RedisServer> redis = List.of(fleet.server());

    assertStores(redis, named("shop_redis", fleet.config(RedisConfig.Type.STANDALONE, redis)));
    assertStores(
        redis, named("redis.shop_default", fleet.config(RedisConfig.Type.STANDALONE, redis)));

    RedisConfig other = named("other_redis", fleet.config(RedisConfig.Type.STANDALONE, redis));
    assertThat(Await.failure(start(other))).hasMessageContaining("other_redis");
  }

  private static RedisConfig named(String name, RedisConfig config) {
    return config.setEndpoints(
        config.getEndpoints().stream().map(url -> url.replace("127.0.0.1", name)).toList());
  }

  /** A node stores what it loads on each of these servers. */
  private void assertStores(List<RedisServer> servers, RedisConfig redis) {
    servers.forEach(server -> server.call("CONFIG", "RESETSTAT"));
    Corral node = result(start(redis));
    CorralCache<String> cache = new Catalog().on(node);
    Await.until(
        () -> {
          result(cache.get("key" + keys++));
          assertThat(servers).allMatch(server -> server.calls("set") > 0);
        });
    result(node.close());
  }

  private Future<Corral> start(RedisConfig redis) {
    Duration leastOverlap =
        Duration.ofSeconds(redis.getType() == RedisConfig.Type.SENTINEL ? 3 : 0);
    return Corral.create(
        vertx,
        new CorralOptions().setNamespace("shop").setRedis(redis).setFailoverOverlap(leastOverlap));
  }
}
