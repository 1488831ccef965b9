package io.corral;

import static io.corral.testing.Await.result;
import static io.corral.testing.Await.results;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Noise;
import io.corral.testing.RedisFleet;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes that have no cluster, and talk through Redis. */
class RedisAloneTest {
  @RegisterExtension
  @Order(1)
  final RedisFleet fleet = new RedisFleet();

  @RegisterExtension
  @Order(2)
  final TestCluster cluster = new TestCluster();

  private final Catalog catalog = new Catalog().put("42", "v1");

  @ParameterizedTest
  @ValueSource(ints = {10, 100_000, 6_000_000})
  void missingKeyIsLoadedOnceWhateverItsSize(int size) {
    catalog.put("42", Noise.text(size));

    assertLoadedOnce(cluster.startAlone(3, cluster.options()), size);
  }

  @Test
  @Tag("slow")
  void redisClusterWithoutShardedChannelsUsesPlainOnes() {
    var shards = fleet.cluster(5000, "--rename-command", "SSUBSCRIBE", "HIDDEN");

    assertLoadedOnce(
        cluster.startAlone(
            2, cluster.options().setRedis(fleet.config(RedisConfig.Type.CLUSTER, shards))),
        2);

    assertThat(shards).anyMatch(shard -> shard.calls("publish") > 0);
  }

  @Test
  void floodOfLargeResultsCostsNoSubscriptionAndNoLoad() {
    List<String> keys = IntStream.range(0, 30).mapToObj(i -> "k" + i).toList();
    String large = Noise.text(1_000_000);
    keys.forEach(key -> catalog.put(key, large));
    List<CorralCache<String>> caches =
        cluster.startAlone(2, cluster.options()).stream().map(catalog::on).toList();
    cluster.redis().call("CONFIG", "SET", "client-output-buffer-limit", "pubsub 8mb 0 0");
    catalog.hold();
    List<Future<String>> leading = keys.stream().map(caches.get(0)::get).toList();
    catalog.awaitLoads(keys.size());
    List<Future<String>> following = keys.stream().map(caches.get(1)::get).toList();

    catalog.release();

    assertThat(results(following)).isEqualTo(results(leading));
    assertThat(catalog.loads()).isEqualTo(keys.size());
    assertThat(cluster.redis().process().output()).doesNotContain("output buffer");
  }

  @Test
  void invalidationsModesAndReportsReachEveryNode() {
    List<Corral> nodes = cluster.startAlone(3, cluster.options());
    List<CorralCache<String>> caches = nodes.stream().map(catalog::on).toList();
    Queue<Invalidation> heard = new ConcurrentLinkedQueue<>();
    result(
        nodes
            .get(2)
            .addListener(
                new CorralListener() {
                  @Override
                  public void onInvalidation(Invalidation what) {
                    heard.add(what);
                  }
                }));
    caches.forEach(cache -> result(cache.get("42")));

    catalog.put("42", "v2");
    result(caches.get(0).invalidate("42"));
    assertThat(caches).allMatch(cache -> "v2".equals(result(cache.get("42"))));
    result(nodes.get(0).setMode("product", Mode.NO_ELECTION));

    Await.until(() -> assertThat(heard).hasSize(1));
    assertThat(Status.of(nodes.get(1)).getJsonArray("nodes"))
        .hasSize(3)
        .allSatisfy(
            node ->
                assertThat(((JsonObject) node).getJsonObject("modes").getString("product"))
                    .isEqualTo("no-election"));
    assertThat(result(nodes.get(1).inspect("product", "42")).getJsonArray("nodes")).hasSize(3);
    assertThat(result(nodes.get(1).top("product")).encode())
        .contains("\"42\"")
        .doesNotContain("error");
  }

  @Test
  void nodesThatRedisDropsSubscribeAgain() {
    List<Corral> nodes = cluster.startAlone(2, cluster.options());

    assertThat(cluster.redis().call("CLIENT", "KILL", "TYPE", "pubsub")).isEqualTo(2L);

    Await.until(
        () ->
            assertThat(Status.of(nodes.get(0)).getJsonArray("nodes").encode())
                .doesNotContain("subscribed", "no answer"));
    assertLoadedOnce(nodes, 2);
  }

  @Test
  void sameNamespaceInAnotherDatabaseHearsNothing() {
    Corral other = cluster.startAlone(cluster.options().setRedis(cluster.redis().url() + "/1"));
    Corral node = cluster.startAlone(cluster.options());

    result(node.setMode(Mode.BYPASS));

    assertThat((List<?>) cluster.redis().call("PUBSUB", "CHANNELS", "*:all")).hasSize(2);
    assertThat(Status.of(other).getJsonObject("modes")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-publish", "-@pubsub", "resetchannels"})
  void userWhoMayNotPublishStaysFreshAndIsWarnedOnce(String rule) {
    cluster.redis().call("ACL", "SETUSER", "default", rule);
    Queue<String> warnings = new ConcurrentLinkedQueue<>();
    Logger log = Logger.getLogger("io.corral.impl.bus.Subscription");
    log.setLevel(Level.WARNING);
    log.setFilter(line -> !warnings.add(line.getMessage()));
    try {
      List<Corral> nodes =
          List.of(cluster.startAlone(cluster.options()), cluster.startAlone(cluster.options()));
      List<CorralCache<String>> caches = nodes.stream().map(catalog::on).toList();
      result(caches.get(1).get("42"));

      catalog.put("42", "v2");
      result(caches.get(0).invalidate("42"));

      assertThat(result(caches.get(1).get("42"))).isEqualTo("v2");
      assertThat(warnings)
          .hasSize(2)
          .allMatch(line -> line.contains("+@pubsub and &corral:shop:*"));
      assertThat(Status.of(nodes.get(0)).getJsonObject("pubSub").getString("refusal"))
          .contains("NOPERM");
      assertThat(Status.redisErrors(nodes.get(0), "error")).isZero();
    } finally {
      log.setFilter(null);
      log.setLevel(null);
    }
  }

  @Test
  void nodeOfAClusterBesideThemStaysFresh() {
    List<CorralCache<String>> caches =
        List.of(catalog.on(cluster.start(0)), catalog.on(cluster.startAlone(cluster.options())));

    for (int writer = 0; writer < 2; writer++) {
      result(caches.get(1 - writer).get("42"));
      catalog.put("42", "by " + writer);
      result(caches.get(writer).invalidate("42"));
      assertThat(result(caches.get(1 - writer).get("42"))).isEqualTo("by " + writer);
    }
  }

  private void assertLoadedOnce(List<Corral> nodes, int size) {
    List<CorralCache<String>> caches = nodes.stream().map(catalog::on).toList();
    catalog.hold();
    List<Future<String>> reads =
        caches.stream()
            .flatMap(cache -> List.of(cache.get("42"), cache.get("42")).stream())
            .toList();
    TestCluster.awaitFollowing(nodes.get(0), "product", "42");

    catalog.release();

    assertThat(results(reads)).allMatch(value -> value.length() == size);
    assertThat(catalog.loads()).isOne();
  }
}
