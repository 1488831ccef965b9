package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.corral.testing.ProviderProxy;
import io.corral.testing.RedisFleet;
import io.corral.testing.RedisServer;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node does not start on a Redis that lacks something for good, and says what that is. */
@Tag("slow")
class RedisCheckTest {
  private static final List<String> COMMANDS =
      List.of(
          "EVAL", "EVALSHA", "SET", "MGET", "UNLINK", "TIME", "HSET", "HGET", "HMGET", "HGETALL",
          "HDEL");

  @RegisterExtension
  @Order(1)
  final RedisFleet fleet = new RedisFleet();

  @RegisterExtension
  @Order(2)
  final TestCluster cluster = new TestCluster("--appendonly", "yes");

  @Test
  void deniedCommandIsNamed() {
    // Leaves the scripts in Redis, where they would run without EVAL until its next restart.
    result(cluster.start(0).close());
    for (String command : COMMANDS) {
      assertThat(refusal(asUser("~*", "-" + command))).containsPattern(naming(command));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"EVAL", "SET", "TIME"})
  void renamedCommandIsNamedWithoutItsArguments(String command) {
    RedisServer server = fleet.server("--rename-command", command, "");

    assertThat(refusal(at(server.url()))).containsPattern(naming(command)).doesNotContain("args");
  }

  @Test
  void commandThatOnlyWriteBehindNeedsIsNamedBeforeAnyWrite() {
    // Keeps the log open, so that no start waits for it.
    cluster.start(1);
    for (String command : List.of("HINCRBY", "XADD", "XLEN", "XRANGE", "XDEL")) {
      CorralOptions options = asUser("~*", "-" + command).addCache("product", Database.behind());
      assertThat(refusal(options)).containsPattern(naming(command));
    }
  }

  @Test
  void keysThatAreNotGrantedAreRefused() {
    assertThat(refusal(asUser("~corral:shop:control", "~corral:shop:modes")))
        .contains("NOPERM", "keys");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cmsgpack", "struct"})
  void missingLuaLibraryIsNamed(String library) throws IOException {
    try (ProviderProxy proxy =
        new ProviderProxy(cluster.redis()).beforeScripts("local " + library)) {
      assertThat(refusal(at(proxy.url()))).contains(library);
    }
  }

  @Test
  void scriptThatCannotRunIsRefused() {
    cluster.redis().call("SET", "corral:shop:control", "of another program");

    assertThat(refusal(cluster.options())).contains("WRONGTYPE");
  }

  @Test
  void rejectionInAProvidersOwnWordsIsQuoted() throws IOException {
    try (ProviderProxy proxy =
        new ProviderProxy(cluster.redis()).reject("SET", "ERR not in your plan")) {
      assertThat(refusal(at(proxy.url()))).contains("not in your plan");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"yes", "no"})
  void replicasEndpointIsRefused(String readOnly) {
    RedisServer replica = fleet.replicaOf(fleet.server());
    replica.call("CONFIG", "SET", "replica-read-only", readOnly);

    assertThat(refusal(at(replica.url()))).contains("replica", "primary");
  }

  @Test
  void fullRedisLetsANodeStartAndKeepsNoSpareKey() {
    cluster.redis().call("CONFIG", "SET", "maxmemory", "1");

    Corral node = cluster.start(0, cluster.options().addCache("viewed", Database.behind()));

    assertThat(result(new Catalog().put("42", "v1").on(node).get("42"))).isEqualTo("v1");
    assertThat((List<?>) cluster.redis().call("KEYS", "*check*")).isEmpty();
  }

  @Test
  void redisThatIsLoadingOrBehindAFailingProxyLetsANodeStart() throws IOException {
    try (ProviderProxy loading = new ProviderProxy(cluster.redis());
        ProviderProxy orphaned = new ProviderProxy(cluster.redis())) {
      for (String command : COMMANDS) {
        loading.reject(command, "LOADING Redis is loading the dataset in memory");
        orphaned.reject(command, "ERR no upstream host");
      }
      TestCluster.vertx(1);
      List<Future<Corral>> nodes =
          List.of(
              Corral.create(TestCluster.vertx(0), at(loading.url())),
              Corral.create(TestCluster.vertx(1), at(orphaned.url())));

      result(Future.join(nodes.stream().map(node -> node.compose(Corral::close)).toList()));
    }
  }

  private CorralOptions asUser(String keys, String rule) {
    assertThat(
            cluster
                .redis()
                .call("ACL", "SETUSER", "app", "reset", "on", ">pw", "+@all", keys, rule))
        .isEqualTo("OK");
    return cluster
        .options()
        .setRedis(new RedisConfig(cluster.redis().url()).setUser("app").setPassword("pw"));
  }

  private static String naming(String command) {
    return "(?i)'" + command + "'|\\b" + command + " fails";
  }

  private static CorralOptions at(String url) {
    return new CorralOptions().setNamespace("shop").setRedis(url);
  }

  private static String refusal(CorralOptions options) {
    Future<Corral> started = Corral.create(TestCluster.vertx(0), options);
    return failure(started.compose(Corral::close)).getMessage();
  }
}
