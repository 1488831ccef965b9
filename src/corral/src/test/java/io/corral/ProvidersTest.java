package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.corral.testing.ProviderProxy;
import io.corral.testing.RedisFleet;
import io.corral.testing.RedisServer;
import io.corral.testing.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Each provider of the table in docs/redis.md, as a real Redis with that provider's differences.
 */
@Tag("slow")
class ProvidersTest {
  private static final String QUEUE = "corral:shop:{viewed}:queue";

  private final List<ProviderProxy> proxies = new ArrayList<>();
  private final Database database = new Database();

  @RegisterExtension
  @Order(1)
  final RedisFleet fleet = new RedisFleet();

  @RegisterExtension
  @Order(2)
  final AfterEachCallback closeProxies =
      context -> {
        for (ProviderProxy proxy : proxies) {
          proxy.close();
        }
      };

  @RegisterExtension
  @Order(3)
  final TestCluster cluster = new TestCluster();

  @Test
  void elastiCacheHasNoConfigAndKeepsWritesOnItsReplica() {
    RedisServer primary =
        fleet.server("--rename-command", "CONFIG", "", "--repl-diskless-sync-delay", "0");
    RedisServer replica = fleet.replicaOf(primary);

    Corral node = assertFreshAndCaching(at(primary.url()));

    CorralCache<String> viewed = assertWritesReach(replica, node);
    replica.freeze();
    assertThat(failure(viewed.put("bob", "1"), ErrorCode.UNCONFIRMED))
        .hasMessageContaining("replica");
    replica.kill();
    awaitReplicas(primary, 0);
    assertThat(failure(viewed.put("cy", "1"), ErrorCode.WRITE_FAILED))
        .hasMessageContaining("no replica is online");
    assertThat(primary.call("XLEN", QUEUE)).isEqualTo(2L);

    // The provider is replacing the replica, which must not keep a node from starting.
    cluster.start(2, at(primary.url()).addCache("viewed", Database.behind()));
    replica.start();
    awaitReplicas(primary, 1);
    Await.until(
        () -> assertThat(result(viewed.put("cy", "1").map(true).otherwise(false))).isTrue());
    assertThat(replica.call("XLEN", QUEUE)).isEqualTo(3L);
  }

  @Test
  void elastiCacheServerlessCachesAsAClusterAndRefusesWriteBehind() {
    RedisServer primary = fleet.server("--rename-command", "WAIT", "");
    fleet.replicaOf(primary);
    ProviderProxy proxy =
        asOneShard(proxy(primary)).editInfo("master_replid", "other").rejectSeveralKeys();

    assertThat(refusal(at(proxy.url()))).contains("set redis.type to cluster");
    assertThat(refusal(behind(clusterAt(proxy)))).contains("write-behind needs WAIT");
    assertFreshAndCaching(clusterAt(proxy));
  }

  @Test
  void memoryDbKeepsWritesInItsOwnLog() {
    ProviderProxy proxy =
        asOneShard(proxy(fleet.server())).editInfo("\\nos:", "\\nos:Amazon MemoryDB ");

    Corral node = assertFreshAndCaching(clusterAt(proxy));

    result(viewed(node).put("ann", "42"));
  }

  @Test
  void memorystoreDeniesConfigAndKeepsWritesOnItsReplica() {
    RedisServer primary = fleet.server();
    RedisServer replica = fleet.replicaOf(primary);
    primary.call("ACL", "SETUSER", "default", "-config", "-acl");

    assertWritesReach(replica, assertFreshAndCaching(at(primary.url())));
  }

  @Test
  void redisEnterpriseForbidsInfoInScriptsAndHidesItsShards() {
    RedisServer primary = fleet.server();
    RedisServer replica = fleet.replicaOf(primary);
    ProviderProxy proxy =
        proxy(primary).forbidInfoInScripts().reject("CLUSTER", "ERR command is not allowed");

    assertThat(refusal(clusterAt(proxy))).contains("CLUSTER SLOTS", "redis.type");
    CorralCache<String> viewed = assertWritesReach(replica, assertFreshAndCaching(at(proxy.url())));

    primary.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    assertThat(failure(viewed.put("bob", "1"), ErrorCode.WRITE_FAILED))
        .hasMessageContaining("allkeys-lru");
  }

  @Test
  void redisEnterpriseAsAClusterHasNoNodeTimeoutToShow() {
    ProviderProxy proxy =
        asOneShard(proxy(fleet.server())).forbidInfoInScripts().answer("CONFIG", "{map = {}}");

    assertFreshAndCaching(clusterAt(proxy));
  }

  @Test
  void withoutInfoAReplicaThatMissedAnInvalidationIsNotTrusted() throws IOException {
    RedisServer primary = fleet.server();
    RedisServer replica = fleet.replicaOf(primary);
    ProviderProxy proxy = proxy(primary).forbidInfoInScripts();
    Catalog catalog = new Catalog().put("42", "v1");
    Corral first = cluster.start(0, at(proxy.url()));
    result(catalog.on(first).get("42"));
    Await.until(() -> assertThat(replica.call("EXISTS", "corral:shop:product:1:42")).isEqualTo(1L));
    replica.call("REPLICAOF", "NO", "ONE");
    catalog.put("42", "v2");
    result(first.invalidate(new Invalidation().key("product", "42")));
    result(first.close());

    proxy.moveTo(replica);

    // This node never saw the old primary, so only the scripts can tell that records are missing.
    assertThat(result(catalog.on(cluster.start(0, at(proxy.url()))).get("42"))).isEqualTo("v2");
  }

  @Test
  void activeActiveIsRefused() {
    ProviderProxy proxy =
        proxy(fleet.server())
            .forbidInfoInScripts()
            .beforeScripts("redis.set_repl = function() error('set_repl is not supported') end");

    assertThat(refusal(at(proxy.url()))).contains("set_repl");
  }

  @Test
  void writeBehindIsRefusedWhereRedisDoesNotShowThatTheQueueIsSafe() {
    RedisServer server = fleet.server("--appendonly", "yes");

    assertThat(refusal(behind(at(proxy(server).editInfo("maxmemory_policy", "other").url()))))
        .contains("does not show its maxmemory-policy");
    assertThat(refusal(behind(at(proxy(server).editInfo("aof_enabled", "other").url()))))
        .contains("INFO shows no such file", "no replica");
    ProviderProxy silent =
        proxy(server).forbidInfoInScripts().reject("INFO", "ERR unknown command");
    assertThat(refusal(behind(at(silent.url())))).contains("write-behind needs INFO");
  }

  /** Returns one of the two nodes that it starts. */
  private Corral assertFreshAndCaching(CorralOptions options) {
    List<Corral> nodes = cluster.startNodes(2, options);
    Catalog catalog = new Catalog();
    List<CorralCache<String>> caches = nodes.stream().map(catalog::on).toList();
    for (String version : List.of("v1", "v2", "v3")) {
      catalog.put("42", version).put("43", version);
      result(nodes.get(1).invalidate(new Invalidation().key("product", "42").key("product", "43")));
      for (CorralCache<String> cache : caches) {
        assertThat(result(cache.getAll(List.of("42", "43"))).values())
            .containsExactly(version, version);
      }
    }
    Await.until(
        () -> assertThat(result(caches.get(0).getEntry("42")).source()).isEqualTo(Source.LOCAL));
    result(caches.get(0).get("44"));
    assertThat(result(caches.get(1).getEntry("44")).source()).isEqualTo(Source.REDIS);
    return nodes.get(0);
  }

  private CorralCache<String> assertWritesReach(RedisServer replica, Corral node) {
    CorralCache<String> viewed = viewed(node);
    result(viewed.put("ann", "42"));
    assertThat(replica.call("XLEN", QUEUE)).isEqualTo(1L);
    return viewed;
  }

  /** Its origin is down, so writes stay in the queue. */
  private CorralCache<String> viewed(Corral node) {
    database.failWith(new IOException("the database is down"));
    return node.cache("viewed", String.class, Database.behind(), database, database);
  }

  private static void awaitReplicas(RedisServer primary, int count) {
    Await.until(
        () ->
            assertThat((String) primary.call("INFO", "replication"))
                .contains("connected_slaves:" + count));
  }

  private ProviderProxy proxy(RedisServer server) {
    ProviderProxy proxy = new ProviderProxy(server);
    proxies.add(proxy);
    return proxy;
  }

  private static ProviderProxy asOneShard(ProviderProxy proxy) {
    return proxy
        .answer("CLUSTER", "{{0, 16383, {'127.0.0.1', " + proxy.port() + "}}}")
        .reject("CONFIG", "ERR unknown command 'config', with args beginning with: 'GET'");
  }

  private static CorralOptions at(String url) {
    return new CorralOptions().setNamespace("shop").setRedis(url);
  }

  private static CorralOptions clusterAt(ProviderProxy proxy) {
    return new CorralOptions()
        .setNamespace("shop")
        .setRedis(new RedisConfig(proxy.url()).setType(RedisConfig.Type.CLUSTER));
  }

  private static CorralOptions behind(CorralOptions options) {
    return options.addCache("viewed", Database.behind());
  }

  private static String refusal(CorralOptions options) {
    return failure(Corral.create(TestCluster.vertx(0), options).compose(Corral::close))
        .getMessage();
  }
}
