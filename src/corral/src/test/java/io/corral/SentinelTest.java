package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.corral.testing.RedisFleet;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.corral.testing.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Redis under real Sentinels. */
@Tag("slow")
class SentinelTest {
  private static final String INDEX = "corral:shop:{product}:index";
  private static final String ADD_A_NODE =
      """
      local roster = cmsgpack.unpack(redis.call('HGET', KEYS[1], 'roster'))
      roster['0000000000000007'] = select(2, next(roster))
      redis.call('HSET', KEYS[1], 'roster', cmsgpack.pack(roster))
      """;

  @RegisterExtension
  @org.junit.jupiter.api.Order(1)
  final RedisFleet fleet = new RedisFleet();

  @RegisterExtension
  @org.junit.jupiter.api.Order(2)
  final TestCluster cluster = new TestCluster();

  private final Catalog catalog = new Catalog().put("42", "v1");

  @Test
  void nodesFollowAFailoverAndUseNoPrimaryThatAMajorityDoesNotName() {
    RedisServer primary = fleet.server();
    RedisServer replica = fleet.replicaOf(primary);
    List<RedisServer> sentinels = fleet.sentinelsOf(primary);
    List<Corral> nodes =
        cluster.startNodes(2, options(sentinels).setFailoverOverlap(Duration.ofSeconds(3)));
    List<CorralCache<String>> caches = nodes.stream().map(catalog::on).toList();
    result(caches.get(0).get("42"));

    primary.kill();
    Await.until(
        () -> assertThat(replica.call("HGET", "corral:shop:control", "head")).isEqualTo("0"));
    catalog.put("42", "v2");
    Await.until(
        () ->
            assertThat(result(caches.get(1).invalidate("42").map(true).otherwise(false))).isTrue());
    assertThat(replica.call("HGET", "corral:shop:control", "head")).isNotEqualTo("0");
    assertThat(result(caches.get(0).get("42"))).isEqualTo("v2");

    sentinels.get(0).freeze();
    sentinels.get(1).freeze();
    Status.awaitLease(nodes.get(0), false);
    assertThat(failure(caches.get(0).invalidate("42"), ErrorCode.UNCONFIRMED))
        .hasMessageContaining("no majority");
    sentinels.get(1).thaw();
    Status.awaitLease(nodes.get(0), true);
  }

  @Test
  void plannedFailoverLosesNoAcceptedWrite() {
    RedisServer primary = fleet.server("--appendonly", "yes");
    RedisServer replica = fleet.replicaOf(primary);
    replica.call("CONFIG", "SET", "appendonly", "yes");
    List<RedisServer> sentinels = fleet.sentinelsOf(primary);
    Database database = new Database();
    database.failWith(new IOException("the database is down"));
    CorralCache<String> products =
        database.on(cluster.start(0, options(sentinels)), Database.behind());
    result(products.put("before", "1"));
    List<String> accepted = new ArrayList<>(List.of("before"));

    sentinels.get(0).call("SENTINEL", "FAILOVER", RedisFleet.MASTER_NAME);
    Wait.until(
        "the new primary accepts a write",
        () -> {
          String key = UUID.randomUUID().toString();
          if (!result(products.put(key, "1").map(true).otherwise(false))) {
            return false;
          }
          accepted.add(key);
          return primary.call("HGET", INDEX, key) == null;
        });

    assertThat(replica.call("HKEYS", INDEX)).asInstanceOf(LIST).containsAll(accepted);
  }

  @Test
  void primaryThatIsChosenAgainWithoutHavingBeenDemotedStartsANewEpoch() {
    RedisServer primary = fleet.server();
    List<RedisServer> sentinels = fleet.sentinelsOf(primary);
    Corral node = cluster.start(0, options(sentinels).setFailoverOverlap(Duration.ofSeconds(3)));
    Status.awaitLease(node, true);
    Object epoch = primary.call("HGET", "corral:shop:control", "epoch");

    // What a Sentinel announces after two failovers, away from this server and back to it.
    RedisServer leader = sentinels.get(0);
    primary.call(
        "PUBLISH",
        "__sentinel__:hello",
        "127.0.0.1,%d,%s,2,%s,127.0.0.1,%d,2"
            .formatted(
                leader.port(),
                leader.call("SENTINEL", "MYID"),
                RedisFleet.MASTER_NAME,
                primary.port()));

    Await.until(
        () -> assertThat(primary.call("HGET", "corral:shop:control", "epoch")).isNotEqualTo(epoch));
  }

  @Test
  void defaultOverlapIsFifteenSecondsAndMistakesAreNamed() {
    RedisServer primary = fleet.server();
    List<RedisServer> sentinels = fleet.sentinelsOf(primary);
    CorralOptions misnamed = options(sentinels);
    misnamed.getRedis().setMasterName("other");

    assertThat(failure(Corral.create(TestCluster.vertx(0), misnamed)))
        .hasMessageContaining("check redis.masterName");
    assertThat(failure(Corral.create(TestCluster.vertx(0), options(sentinels.subList(0, 1)))))
        .hasMessageContaining("list them all");

    Corral node = cluster.start(0, options(sentinels));
    Status.awaitLease(node, true);
    // As if a replica had been promoted, whose roster has a node that does not come along.
    primary.call("EVAL", ADD_A_NODE, 1, "corral:shop:control");
    primary.call("REPLICAOF", "127.0.0.1", primary.port());
    primary.call("REPLICAOF", "NO", "ONE");

    Await.until(
        () ->
            assertThat(Status.of(node).getJsonObject("lease").getString("trouble"))
                .containsPattern("CLOSED for up to 1[0-6]s.*waits for 0000000000000007$"));
    assertThat(result(catalog.on(node).get("42"))).isEqualTo("v1");
  }

  private CorralOptions options(List<RedisServer> sentinels) {
    return new CorralOptions()
        .setNamespace("shop")
        .setRedis(fleet.config(RedisConfig.Type.SENTINEL, sentinels));
  }
}
