package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.RedisFleet;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real Redis Cluster of three shards. */
@Tag("slow")
class RedisClusterTest {
  private static final String CONTROL = "corral:shop:control";

  @RegisterExtension
  @org.junit.jupiter.api.Order(1)
  final RedisFleet fleet = new RedisFleet();

  @RegisterExtension
  @org.junit.jupiter.api.Order(2)
  final TestCluster cluster = new TestCluster();

  private final Catalog catalog = new Catalog();
  private final List<String> keys = IntStream.range(0, 300).mapToObj(i -> "{same}é" + i).toList();
  private List<RedisServer> shards;

  @BeforeEach
  void startRedis() {
    shards = fleet.cluster(60_000);
    keys.forEach(key -> catalog.put(key, "v1"));
  }

  @Test
  void entriesSpreadOverTheShardsWhateverTheirKeysAndInvalidationsCrossSlots() {
    List<CorralCache<String>> caches = startNodes();
    assertThat(sources(caches.get(0), keys)).containsOnly(Source.ORIGIN);
    assertThat(sources(caches.get(1), keys)).containsOnly(Source.REDIS);
    assertThat(shards).allMatch(shard -> (Long) shard.call("DBSIZE") > 60);
    assertThat(shards)
        .noneMatch(shard -> ((String) shard.call("INFO", "errorstats")).contains("MOVED"));

    keys.forEach(key -> catalog.put(key, "v2"));
    result(Corral.of(TestCluster.vertx(0)).invalidate(new Invalidation().keys("product", keys)));

    Await.until(
        () ->
            assertThat(shards.stream().mapToLong(shard -> (Long) shard.call("DBSIZE")).sum())
                .isOne());
    assertThat(Await.results(keys.stream().map(caches.get(1)::get).toList())).containsOnly("v2");
  }

  @Test
  void entriesAreFoundDuringAndAfterReshardingAndSoIsTheLog() {
    List<CorralCache<String>> caches = startNodes();
    sources(caches.get(0), keys);

    RedisServer source = ownerOf(CONTROL);
    List<String> moving =
        keys.stream()
            .map(RedisClusterTest::nameOf)
            .filter(name -> ownerOf(name) == source)
            .toList();
    moving.subList(0, 30).forEach(name -> migrate(name, /* finish= */ false));
    moving.subList(30, 60).forEach(name -> migrate(name, /* finish= */ true));
    assertThat(sources(caches.get(1), keys)).containsOnly(Source.REDIS);

    migrate(CONTROL, /* finish= */ true);
    catalog.put(keys.get(0), "v2");
    result(caches.get(0).invalidate(keys.get(0)));
    assertThat(result(caches.get(1).get(keys.get(0)))).isEqualTo("v2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deadOrFrozenShardStallsNoOther(boolean frozen) {
    List<CorralCache<String>> caches = startNodes();
    sources(caches.get(0), keys);
    RedisServer lost = next(ownerOf(CONTROL));
    Map<Boolean, List<String>> onLost =
        keys.stream().collect(Collectors.partitioningBy(key -> ownerOf(nameOf(key)) == lost));
    Runnable fault = frozen ? lost::freeze : lost::kill;

    fault.run();
    List<Future<Entry<String>>> stuck =
        onLost.get(true).stream().map(caches.get(1)::getEntry).toList();

    assertThat(sources(caches.get(1), onLost.get(false))).containsOnly(Source.REDIS);
    assertThat(Await.results(stuck)).map(Entry::source).containsOnly(Source.PEER);
    result(caches.get(0).invalidate(onLost.get(true).get(0)));
  }

  @Test
  void overlapFollowsTheNodeTimeoutAndAWrongTypeIsNamed() {
    RedisServer other = next(ownerOf(CONTROL));
    assertThat(
            failure(Corral.create(TestCluster.vertx(0), cluster.options().setRedis(other.url()))))
        .hasMessageContaining("set redis.type to cluster");
    RedisConfig notACluster =
        new RedisConfig(cluster.redis().url()).setType(RedisConfig.Type.CLUSTER);
    assertThat(
            failure(Corral.create(TestCluster.vertx(0), cluster.options().setRedis(notACluster))))
        .hasMessageContaining("is no Redis Cluster");

    Corral node = cluster.start(0, options());
    Status.awaitLease(node, true);

    // As if another process had taken over: a first replica gives this one a new id.
    ownerOf(CONTROL).call("HSET", CONTROL, "process", "other");
    ownerOf(CONTROL).call("PSYNC", "?", -1);

    Await.until(
        () ->
            assertThat(Status.of(node).getJsonObject("lease").getString("trouble"))
                .containsPattern("CLOSED for up to [56]\\ds"));
  }

  private CorralOptions options() {
    return new CorralOptions()
        .setNamespace("shop")
        .setRedis(fleet.config(RedisConfig.Type.CLUSTER, shards.subList(0, 1)));
  }

  private List<CorralCache<String>> startNodes() {
    return cluster.startNodes(2, options().setFailoverOverlap(Duration.ZERO)).stream()
        .map(catalog::on)
        .toList();
  }

  private static List<Source> sources(CorralCache<String> cache, List<String> keys) {
    return Await.results(keys.stream().map(cache::getEntry).toList()).stream()
        .map(Entry::source)
        .toList();
  }

  /** Moves a key's slot to the next shard. Until that is finished, its old owner answers ASK. */
  private void migrate(String name, boolean finish) {
    RedisServer from = ownerOf(name);
    RedisServer to = next(from);
    Object slot = from.call("CLUSTER", "KEYSLOT", name);
    to.call("CLUSTER", "SETSLOT", slot, "IMPORTING", from.call("CLUSTER", "MYID"));
    from.call("CLUSTER", "SETSLOT", slot, "MIGRATING", to.call("CLUSTER", "MYID"));
    for (Object key : (List<?>) from.call("CLUSTER", "GETKEYSINSLOT", slot, 100)) {
      assertThat(from.call("MIGRATE", "127.0.0.1", to.port(), key, 0, 30_000)).isEqualTo("OK");
    }
    if (finish) {
      Stream.of(to, from, next(to))
          .forEach(
              shard -> shard.call("CLUSTER", "SETSLOT", slot, "NODE", to.call("CLUSTER", "MYID")));
    }
  }

  private RedisServer ownerOf(String name) {
    return shards.stream()
        .filter(shard -> !shard.call("EXISTS", name).toString().startsWith("-MOVED"))
        .findFirst()
        .orElseThrow();
  }

  private RedisServer next(RedisServer shard) {
    return shards.get((shards.indexOf(shard) + 1) % 3);
  }

  private static String nameOf(String key) {
    return "corral:shop:product:1:" + key.replace("{", "%7B");
  }
}
