package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Health;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.corral.testing.RedisRelay;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.micrometer.MicrometerMetricsFactory;
import io.vertx.micrometer.MicrometerMetricsOptions;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * With no option set, Redis's address leads elsewhere, and the old primary keeps its connections.
 */
@Tag("slow")
class MovingAddressTest {
  @RegisterExtension final TestCluster cluster = new TestCluster("--repl-diskless-sync-delay", "0");
  @AutoClose private final RedisServer next = new RedisServer();
  @AutoClose private final RedisRelay first = new RedisRelay(cluster.redis());
  @AutoClose private final RedisRelay second = new RedisRelay(cluster.redis());
  private final Catalog catalog = new Catalog().put("42", "v1");

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nodesWithNoClusterComeAlongAndNeitherServesAnOldValue(boolean toAReplica)
      throws IOException {
    List<Vertx> lone = List.of(Vertx.vertx(), Vertx.vertx());
    try {
      Corral cut = result(Corral.create(lone.get(0), cluster.defaults().setRedis(first.url())));
      Corral other = result(Corral.create(lone.get(1), cluster.defaults().setRedis(second.url())));
      List<CorralCache<String>> caches = List.of(catalog.on(cut), catalog.on(other));
      caches.forEach(cache -> result(cache.get("42")));
      if (toAReplica) {
        next.follow(cluster.redis());
        next.call("REPLICAOF", "NO", "ONE");
      }

      first.leadTo(next);
      second.leadTo(next);
      first.cutConnections();
      // An invalidation that is sent before the node has noticed is rightly UNCONFIRMED.
      Await.until(() -> assertThat(Status.redisErrors(cut, "disconnected")).isPositive());

      for (int version = 2; version < 6; version++) {
        String value = "v" + version;
        catalog.put("42", value);
        result(caches.get(version % 2).invalidate("42"));
        assertThat(caches).allMatch(cache -> result(cache.get("42")).equals(value));
      }
      Await.until(
          () ->
              assertThat(cluster.redis().call("INFO", "clients").toString())
                  .contains("connected_clients:1\r"));
    } finally {
      Await.results(lone.stream().map(Vertx::close).toList());
    }
  }

  @Test
  void nodeThatStillReachesTheOldPrimaryIsNamedAndConfirmsNothingUntilItComesAlong() {
    Corral moved = cluster.start(0, cluster.defaults().setRedis(first.url()));
    Corral behind = cluster.start(1, cluster.defaults().setRedis(second.url()));
    result(catalog.on(behind).invalidate("42"));
    result(catalog.on(behind).get("42"));
    next.follow(cluster.redis());
    next.call("REPLICAOF", "NO", "ONE");

    first.leadTo(next);
    Status.awaitLease(behind, false);

    assertThat(Health.of(new ClusterStatus(Status.of(moved)), 2).problems())
        .anyMatch(problem -> problem.startsWith("the nodes follow different logs: node "));
    assertThat(failure(catalog.on(behind).invalidate("42"), ErrorCode.UNCONFIRMED))
        .hasMessageContaining("a primary that has been replaced");

    second.leadTo(next);
    List.of(moved, behind).forEach(node -> Status.awaitLease(node, true));
    catalog.put("42", "v2");
    result(catalog.on(moved).invalidate("42"));

    assertThat(result(catalog.on(behind).get("42"))).isEqualTo("v2");
  }

  @Test
  void connectionThatDnsLeadsBackToTheOldPrimaryIsNotAskedAboutQueuedWrites() {
    next.call("CONFIG", "SET", "appendonly", "yes");
    cluster.redis().call("CONFIG", "SET", "appendonly", "yes");
    Corral node = cluster.start(0, cluster.defaults().setRedis(first.url()));
    Future<Void> never = Promise.<Void>promise().future();
    CorralCache<String> cache =
        node.cache("product", String.class, Database.behind(), catalog, writes -> never);
    first.leadTo(next);
    Await.until(
        () -> assertThat(next.call("HGET", "corral:shop:control", "version")).isNotIn(null, "0"));
    result(cache.put("42", "v2"));
    result(cache.invalidate("42"));

    first.leadTo(cluster.redis());

    assertThat(result(cache.get("42").otherwise("refused"))).isIn("v2", "refused");
  }

  @Test
  void newConnectionsLeaveNoMetersBehind() {
    MeterRegistry meters = new SimpleMeterRegistry();
    Vertx vertx =
        Vertx.builder()
            .with(
                new VertxOptions()
                    .setMetricsOptions(new MicrometerMetricsOptions().setEnabled(true)))
            .withMetrics(new MicrometerMetricsFactory(meters))
            .build();
    try {
      result(Corral.create(vertx, cluster.defaults()));

      assertThat(meters.get("vertx.pool.in.use").tag("pool_type", "redis").gauges()).hasSize(1);
    } finally {
      result(vertx.close());
    }
  }

  @Test
  void replicaThatTakesWritesIsNoPrimary() {
    Corral node = cluster.start(0, cluster.defaults().setRedis(first.url()));
    next.call("CONFIG", "SET", "replica-read-only", "no");
    next.follow(cluster.redis());

    first.leadTo(next);
    Status.awaitLease(node, false);

    assertThat(failure(catalog.on(node).invalidate("42"), ErrorCode.UNCONFIRMED))
        .hasMessageContaining("replica");
  }

  @Test
  void serverThatRefusesNewConnectionsForTheirPasswordStaysInUseUntilTheAddressMoves() {
    cluster.redis().call("ACL", "SETUSER", "app", "on", ">old", "~*", "+@all");
    RedisConfig redis = new RedisConfig(first.url()).setUser("app").setPassword("old");
    Corral node = cluster.start(0, cluster.defaults().setRedis(redis));

    cluster.redis().call("ACL", "SETUSER", "app", "resetpass", ">new");
    Await.until(
        () ->
            assertThat(cluster.redis().call("INFO", "errorstats").toString())
                .containsPattern("WRONGPASS:count=([5-9]|\\d\\d)"));

    result(catalog.on(node).invalidate("42"));
    assertThat(Status.redisErrors(node, "password_refused")).isPositive();
    first.leadTo(next);
    Status.awaitLease(node, false);
  }
}
