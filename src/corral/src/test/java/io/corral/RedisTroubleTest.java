package io.corral;

import static io.corral.testing.Await.failure;
import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Reads go on, whatever happens to Redis. */
@Tag("slow")
class RedisTroubleTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  private final Catalog catalog = new Catalog().put("42", "v1");

  @Test
  void burstOfReadsThatRedisHoldsIsAnsweredWithNoLoad() {
    List<Corral> nodes = cluster.startNodes(2);
    Loader<String> echo = (key, load) -> succeededFuture(key);
    CorralCache<String> filler =
        nodes.get(0).cache("product", String.class, Catalog.options(), echo);
    List<String> keys = IntStream.range(0, 50_000).mapToObj(i -> "k" + i).toList();
    for (int from = 0; from < keys.size(); from += 1000) {
      Await.results(keys.subList(from, from + 1000).stream().map(filler::get).toList());
    }
    CorralCache<String> cold = catalog.on(nodes.get(1));

    assertThat(Await.results(keys.stream().map(cold::get).toList())).isEqualTo(keys);

    assertThat(catalog.loads()).isZero();
    assertThat(Status.count(nodes.get(1), "get_redis")).isEqualTo(50_000);
  }

  /** After it, the unlink could remove the entry of the load that follows. */
  @Test
  void entryIsUnlinkedAheadOfItsRecord() {
    CorralCache<String> cache = catalog.on(cluster.start(0));
    result(cache.get("42"));
    cluster.redis().call("CONFIG", "SET", "slowlog-log-slower-than", "0");
    cluster.redis().call("CONFIG", "SET", "slowlog-max-len", "10000");

    result(cache.invalidate("42"));

    // The newest first, each with its arguments fourth and its connection fifth.
    List<List<?>> log =
        ((List<?>) cluster.redis().call("SLOWLOG", "GET", "10000"))
            .stream().<List<?>>map(List.class::cast).toList();
    List<List<?>> sinceUnlink = log.stream().takeWhile(call -> !isCommand(call, "unlink")).toList();
    assertThat(sinceUnlink).hasSizeLessThan(log.size());
    Object connection = log.get(sinceUnlink.size()).get(4);
    assertThat(sinceUnlink)
        .anyMatch(call -> isCommand(call, "evalsha") && call.get(4).equals(connection));
  }

  private static boolean isCommand(List<?> logged, String name) {
    return ((List<?>) logged.get(3)).get(0).toString().equalsIgnoreCase(name);
  }

  @Test
  void forgottenScriptsAreSentAgainAndCounted() {
    Corral node = cluster.start(0);
    CorralCache<String> cache = catalog.on(node);
    result(cache.invalidate("42"));
    long before = Status.redisErrors(node, "script_missing");

    cluster.redis().call("SCRIPT", "FLUSH");

    result(cache.invalidate("42"));
    assertThat(result(cache.get("42"))).isEqualTo("v1");
    Await.until(
        () ->
            assertThat(Status.redisErrors(node, "script_missing"))
                .isGreaterThanOrEqualTo(before + 2));
  }

  @Test
  void fullRedisStillLeasesAndInvalidatesAndItsRefusalsAreCounted() {
    List<Corral> nodes = cluster.startNodes(2);
    CorralCache<String> cache = catalog.on(nodes.get(0));
    cluster.redis().call("CONFIG", "SET", "maxmemory", "1");

    assertThat(result(cache.get("42"))).isEqualTo("v1");
    assertThat(result(cache.getEntry("42")).source()).isEqualTo(Source.LOCAL);
    assertThat(Status.redisErrors(nodes.get(0), "full")).isOne();
    catalog.put("42", "v2");
    result(nodes.get(1).invalidate(new Invalidation().key("product", "42")));

    assertThat(result(cache.get("42"))).isEqualTo("v2");
    assertThat(Status.of(nodes.get(0)).getJsonObject("lease").getMap())
        .containsEntry("held", true)
        .doesNotContainKey("trouble");
  }

  @Test
  void corruptEntriesAreCountedMissesAndAreReplaced() {
    List<Corral> nodes = cluster.startNodes(2);
    result(catalog.on(nodes.get(0)).get("42"));
    RedisServer redis = cluster.redis();
    String entry = "corral:shop:product:1:";
    redis.call("SETRANGE", entry + "42", (Long) redis.call("STRLEN", entry + "42") - 1, "7");
    redis.call("SET", entry + "garbage", "garbage");
    redis.call("LPUSH", entry + "list", "item");
    CorralCache<String> cache = catalog.on(nodes.get(1));

    assertThat(result(cache.get("42"))).isEqualTo("v1");
    assertThat(result(cache.get("garbage"))).isNull();
    assertThat(result(cache.get("list"))).isNull();

    assertThat(Status.count(nodes.get(1), "corrupt_entry")).isGreaterThanOrEqualTo(2);

    assertThat(redis.call("TYPE", entry + "list")).isEqualTo("string");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withRedisDeadOrFrozenReadsGoToTheOriginAndTheNodeRecovers(boolean frozen) {
    Corral node = cluster.start(0);
    CorralCache<String> cache = catalog.on(node, Catalog.options().setMaxConcurrentLoads(4));
    result(cache.get("42"));
    RedisServer redis = cluster.redis();

    Runnable fault = frozen ? redis::freeze : redis::kill;
    fault.run();
    // Were each to wait out a timeout, these reads would take 1,000 s.
    result(readInTurn(cache, 1000));
    catalog.put("42", "v2");
    failure(cache.invalidate("42"), ErrorCode.UNCONFIRMED);
    Status.awaitLease(node, false);
    assertThat(result(cache.getEntry("42")).source()).isEqualTo(Source.ORIGIN);
    catalog.hold();
    List<Future<String>> burst = IntStream.range(0, 20).mapToObj(i -> cache.get("b" + i)).toList();
    Await.until(
        () ->
            assertThat(Status.cache(node).getMap())
                .containsEntry("runningLoads", 4)
                .containsEntry("waitingLoads", 16));
    catalog.release();
    Await.results(burst);

    Runnable repair = frozen ? redis::thaw : redis::start;
    repair.run();
    Await.until(
        () -> assertThat(Status.position(node)).as("the retried invalidation").isPositive());
    Await.until(() -> assertThat(result(cache.getEntry("42")).source()).isEqualTo(Source.LOCAL));
    assertThat(result(cache.get("42"))).isEqualTo("v2");
  }

  @Test
  void nodeStartsWithoutRedisAndJoinsWhenItComes() {
    cluster.redis().kill();
    Corral node = cluster.start(0);
    CorralCache<String> cache = catalog.on(node);
    assertThat(result(cache.get("42"))).isEqualTo("v1");
    assertThat(Status.of(node).getJsonObject("lease").getString("trouble")).contains("refused");

    cluster.redis().start();

    Await.until(() -> assertThat(result(cache.getEntry("42")).source()).isEqualTo(Source.LOCAL));
  }

  @Test
  void wrongOrMissingPasswordIsRefusedAtStartAndNeverShown() {
    cluster.redis().call("CONFIG", "SET", "requirepass", "s3cret+%/@");
    Function<String, Future<Corral>> start =
        userInfo ->
            Corral.create(
                TestCluster.vertx(0),
                cluster
                    .options()
                    .setRedis("redis://" + userInfo + "127.0.0.1:" + cluster.redis().port()));

    assertThat(failure(start.apply(":gue55@")))
        .hasMessageContaining("refused the user or password")
        .hasMessageNotContaining("gue55");
    assertThat(failure(start.apply(""))).hasMessageContaining("requires a password");

    Corral node = result(start.apply(":s3cret+%25/@@"));
    JsonObject status = Status.of(node);
    result(node.close());
    assertThat(status.getJsonObject("lease").getBoolean("held")).isTrue();
    assertThat(status.encode()).doesNotContain("s3cret");
  }

  @Test
  void redisThatForbidsInfoIsRefusedWithTheReason() {
    cluster.redis().call("ACL", "SETUSER", "app", "on", ">pw", "~*", "+@all", "-@dangerous");
    RedisConfig limited = new RedisConfig(cluster.redis().url()).setUser("app").setPassword("pw");

    assertThat(failure(Corral.create(TestCluster.vertx(0), cluster.options().setRedis(limited))))
        .hasMessageContaining("grant +info");
  }

  @Test
  void nodesWhoseSettingsDifferShareValuesAndInvalidations() {
    CorralCache<String> usual = catalog.on(cluster.start(0, cluster.defaults()));
    CorralOptions other =
        cluster
            .options()
            .setLease(Duration.ofSeconds(5))
            .setLogWindow(100)
            .setRideThrough(Duration.ofSeconds(3))
            .setFailoverOverlap(Duration.ofSeconds(30));
    CorralCache<String> changed = catalog.on(cluster.start(1, other));
    assertThat(result(usual.get("k"))).isEqualTo(result(changed.get("k")));

    catalog.put("k", "edited");
    result(usual.invalidate("k"));

    assertThat(result(changed.get("k"))).isEqualTo(result(usual.get("k"))).isEqualTo("edited");
    assertThat(catalog.loads()).isEqualTo(2);
  }

  private static Future<?> readInTurn(CorralCache<String> cache, int left) {
    Promise<Void> done = Promise.promise();
    new Runnable() {
      int next;

      @Override
      public void run() {
        cache
            .get("k" + next)
            .onFailure(done::fail)
            .onSuccess(
                value -> {
                  if (++next == left) {
                    done.complete();
                  } else {
                    run();
                  }
                });
      }
    }.run();
    return done.future();
  }
}
