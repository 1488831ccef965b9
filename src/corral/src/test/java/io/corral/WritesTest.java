package io.corral;

import static io.corral.testing.RedisFleet.awaitOnline;
import static io.vertx.core.Future.succeededFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.corral.testing.Await;
import io.corral.testing.Bus;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.corral.testing.ProviderProxy;
import io.corral.testing.RedisFleet;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.MessageConsumer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Write-through and write-behind through Java and the event bus, on a real Redis. */
@ExtendWith(VertxExtension.class)
@Tag("slow")
class WritesTest {
  private final Throwable down = new IllegalStateException("the database is down");

  @RegisterExtension final TestCluster cluster = new TestCluster("--appendonly", "yes");
  @RegisterExtension final RedisFleet fleet = new RedisFleet();

  private final Database database = new Database();

  @Test
  void writesReachTheOriginAndEveryNodeWithoutALoad() {
    List<CorralCache<String>> caches = caches(2, Catalog.options());

    Await.result(caches.get(0).put("a", "put"));
    assertThat(database.rows()).containsEntry("a", "put");
    assertThat(Await.result(caches.get(1).get("a"))).isEqualTo("put");

    assertThat(Await.result(caches.get(1).update("a", () -> succeededFuture("updated"))))
        .isEqualTo("updated");
    assertThat(Await.result(caches.get(0).get("a"))).isEqualTo("updated");

    Await.result(caches.get(0).remove("a"));
    assertThat(database.rows()).isEmpty();
    assertThat(Await.result(caches.get(1).get("a"))).isNull();
    assertThat(database.loads()).isZero();

    for (int round = 0; round < 200; round++) {
      String key = "raced" + round;
      Await.results(
          List.of(
              caches.get(0).put(key, "0"),
              caches.get(1).put(key, "1"),
              caches.get(0).put(key, "2")));
      caches.forEach(
          cache -> assertThat(Await.result(cache.get(key))).isEqualTo(database.rows().get(key)));
    }
  }

  @Test
  void updateTakesTagsAndDependenciesAsALoadDoes(Vertx alone) {
    Corral node = Await.result(Corral.create(alone, new CorralOptions()));
    CorralCache<String> products = database.on(node, Catalog.options());
    CorralCache<String> brands =
        node.cache(
            "brand", String.class, Catalog.options(), (key, load) -> succeededFuture("Acme"));

    Await.result(
        products.update(
            "a", (key, load) -> load.tag("sale").get(brands, "7").map(brand -> brand + " kettle")));
    Await.result(node.invalidateTag("other"));
    assertThat(Await.result(products.getEntry("a")))
        .extracting(Entry::value, Entry::tags)
        .containsExactly("Acme kettle", Set.of("sale"));

    Await.result(brands.invalidate("7"));
    assertThat(Await.result(products.get("a"))).isNull();
  }

  @Test
  void failedWriteInvalidatesAndAValueThatCannotBeCachedIsNoFailure(Vertx alone) {
    CorralCache<String> products =
        database.on(Await.result(Corral.create(alone, new CorralOptions())), Catalog.options());
    Await.result(products.get("a"));

    Future<String> halfDone =
        products.update(
            "a",
            () -> {
              database.rows().put("a", "half");
              throw new IllegalStateException("then it broke");
            });
    assertThat(Await.failure(halfDone, ErrorCode.WRITE_FAILED))
        .hasMessageContaining("then it broke");
    assertThat(Await.result(products.get("a"))).isEqualTo("half");

    String unencodable = "\ud800";
    assertThat(Await.result(products.update("a", () -> succeededFuture(unencodable))))
        .isEqualTo(unencodable);
    assertThat(Await.result(products.get("a"))).isEqualTo("half");
  }

  @Test
  void senselessWritesAreRefusedWithTheWayOut(Vertx alone) {
    Corral node = Await.result(Corral.create(alone, new CorralOptions()));
    CorralCache<String> readOnly = node.cache("brand", String.class, Catalog.options(), database);
    CorralCache<String> behind = database.on(node, Database.behind().setMaxValueSize(4));

    assertThat(Await.failure(readOnly.put("a", "1"), ErrorCode.BAD_REQUEST))
        .hasMessageContainingAll("update", "invalidate");
    Await.failure(readOnly.remove("a"), ErrorCode.BAD_REQUEST);
    assertThat(Await.failure(behind.update("a", () -> succeededFuture("1")), ErrorCode.BAD_REQUEST))
        .hasMessageContaining("use put");
    assertThat(Await.failure(behind.put("a", null), ErrorCode.BAD_REQUEST))
        .hasMessageContaining("use remove");
    Await.failure(behind.put("", "1"), ErrorCode.BAD_REQUEST);
    Await.failure(behind.put("a", "12345"), ErrorCode.TOO_LARGE);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> database.on(node, Catalog.options().setMaxValueSize(4)))
        .withMessageContaining("caches.product.writer.mode");
  }

  @Test
  void thousandQueuedWritesOfANodeThatStopsReachTheOriginThroughAnother() {
    List<Corral> nodes = cluster.startNodes(2);
    Database unreachable = new Database();
    unreachable.failWith(down);
    CorralCache<String> first = unreachable.on(nodes.get(0), Database.behind());
    Await.results(IntStream.range(0, 1000).mapToObj(i -> first.put("k" + i, "v" + i)).toList());
    Await.result(nodes.get(0).close());

    database.on(nodes.get(1), Database.behind());
    Await.until(() -> assertThat(database.rows()).hasSize(1000).containsEntry("k999", "v999"));
  }

  @Test
  void nodeWithoutRedisDrainsItsQueueAsItCloses(Vertx alone) {
    Corral node = Await.result(Corral.create(alone, new CorralOptions()));
    CorralCache<String> products = database.on(node, Database.behind());
    Await.results(IntStream.range(0, 1000).mapToObj(i -> products.put("k" + i, "v")).toList());

    Await.result(node.close());
    assertThat(database.rows()).hasSize(1000);
  }

  @Test
  void queuedWritesAreReadAfterEvictionAndOutliveARestartOfRedis() {
    cluster.redis().call("CONFIG", "SET", "appendfsync", "always");
    database.rows().put("gone", "old");
    database.failWith(down);
    List<CorralCache<String>> caches = caches(2, Database.behind());
    Await.result(caches.get(0).put("a", "queued"));
    Await.result(caches.get(0).remove("gone"));

    cluster.redis().call("UNLINK", "corral:shop:product:1:a", "corral:shop:product:1:gone");
    assertThat(Await.result(caches.get(1).getAll(List.of("a", "gone"))))
        .isEqualTo(Map.of("a", "queued"));

    cluster.redis().kill();
    Await.failure(caches.get(1).put("b", "1"), ErrorCode.WRITE_FAILED);
    Await.failure(caches.get(1).get("c"), ErrorCode.LOAD_FAILED);
    cluster.redis().start();
    database.failWith(null);
    Await.until(() -> assertThat(database.rows()).isEqualTo(Map.of("a", "queued")));
  }

  @Test
  void writeThatFailedOnAFrozenRedisIsNotQueuedWhenItThaws() {
    CorralCache<String> products = caches(1, Database.behind()).get(0);
    Await.result(products.put("a", "before"));
    cluster.redis().freeze();
    Status.awaitLease(Corral.of(TestCluster.vertx(0)), false);
    Await.failure(products.put("late", "1"), ErrorCode.WRITE_FAILED);

    cluster.redis().thaw();
    Await.result(products.put("a", "after"));
    Await.until(() -> assertThat(database.rows()).containsEntry("a", "after"));
    assertThat(database.rows()).doesNotContainKey("late");
  }

  @Test
  void deadLettersAreListedRetriedAndDiscarded() {
    database.failWith(new WriteRejectedException("no such shopper"));
    CorralCache<String> products = caches(1, Database.behind()).get(0);
    DeadLetters letters = products.deadLetters();
    for (String key : List.of("a", "b", "c")) {
      Await.result(products.put(key, "value of " + key));
    }
    Await.until(() -> assertThat(Await.result(letters.list())).hasSize(3));
    DeadLetter first = Await.result(letters.list()).get(0);
    assertThat(first)
        .extracting(DeadLetter::key, DeadLetter::value, DeadLetter::reason)
        .containsExactly("a", Buffer.buffer("value of a"), "no such shopper");
    assertThat(Await.result(letters.list(first.cursor())))
        .extracting(DeadLetter::key)
        .containsExactly("b", "c");

    database.failWith(null);
    Await.result(products.put("c", "newer"));
    assertThat(Await.result(letters.discard(List.of("b", "unknown")))).isOne();
    assertThat(Await.result(letters.retryAll())).isOne();
    assertThat(Await.result(products.get("b"))).isNull();
    Await.until(
        () -> assertThat(database.rows()).isEqualTo(Map.of("a", "value of a", "c", "newer")));
  }

  @ParameterizedTest
  @CsvSource({"appendonly, no", "maxmemory-policy, allkeys-lru"})
  void redisThatCouldLoseTheQueueIsRefusedByItsSetting(String setting, String value) {
    cluster.redis().call("CONFIG", "SET", setting, value);

    CorralOptions declaring = cluster.options().addCache("product", Database.behind());
    assertThat(Await.failure(Corral.create(TestCluster.vertx(0), declaring)))
        .hasMessageContaining(setting + " is " + value);
    assertThat(
            Await.failure(
                caches(1, Database.behind()).get(0).put("a", "1"), ErrorCode.WRITE_FAILED))
        .hasMessageContaining(setting);
  }

  @Test
  void fullRedisRefusesWritesAndStillDrains() {
    database.failWith(down);
    CorralCache<String> products = caches(1, Database.behind()).get(0);
    Await.result(products.put("a", "1"));

    cluster.redis().call("CONFIG", "SET", "maxmemory", "1");
    Await.failure(products.put("b", "2"), ErrorCode.OVERLOADED);
    database.failWith(null);
    Await.until(
        () ->
            assertThat(cluster.redis().call("XLEN", "corral:shop:{product}:queue")).isEqualTo(0L));
    assertThat(database.rows()).isEqualTo(Map.of("a", "1"));
  }

  @Test
  void writeWaitsForTheReplica() {
    RedisServer primary = fleet.server("--appendonly", "yes");
    RedisServer replica = fleet.replicaOf(primary);
    database.failWith(down);
    CorralCache<String> products =
        database.on(
            cluster.start(0, new CorralOptions().setNamespace("shop").setRedis(primary.url())),
            Database.behind());

    Await.result(products.put("a", "1"));
    assertThat(replica.call("XLEN", "corral:shop:{product}:queue")).isEqualTo(1L);

    replica.freeze();
    assertThat(Await.failure(products.put("b", "2"), ErrorCode.UNCONFIRMED))
        .hasMessageContaining("replica");
  }

  @Test
  void otherReplicaConfirmsNoWriteWhileOneThatMayHaveBeenPromotedIsAway() {
    RedisServer primary = fleet.server("--appendonly", "yes");
    RedisServer other = fleet.replicaOf(primary);
    RedisServer leaving = fleet.replicaOf(primary);
    CorralCache<String> products =
        database.on(
            cluster.start(0, new CorralOptions().setNamespace("shop").setRedis(primary.url())),
            Database.behind());
    Await.result(products.put("a", "1"));

    leaving.call("REPLICAOF", "NO", "ONE");
    awaitOnline(primary, 1);
    assertThat(Await.failure(products.put("b", "2"), ErrorCode.UNCONFIRMED))
        .hasMessageContaining("replica");

    other.call("REPLICAOF", "NO", "ONE");
    awaitOnline(primary, 0);
    Await.failure(products.put("b", "2"), ErrorCode.UNCONFIRMED);
    other.call("REPLICAOF", "127.0.0.1", primary.port());
    awaitOnline(primary, 1);
    Await.failure(products.put("b", "2"), ErrorCode.UNCONFIRMED);

    leaving.call("REPLICAOF", "127.0.0.1", primary.port());
    awaitOnline(primary, 2);
    Await.until(
        () -> assertThat(Await.result(products.put("b", "2").map(true).otherwise(false))).isTrue());
  }

  @Test
  void replicasOfAServerThatLacksTheWriteDoNotConfirmIt() throws IOException {
    RedisServer primary = fleet.server();
    fleet.replicaOf(primary);
    String state = "corral:shop:{product}:state";
    primary.call("HSET", state, "receipt:ofADeadNode", 1);
    try (ProviderProxy proxy = new ProviderProxy(primary)) {
      Corral node =
          cluster.start(0, new CorralOptions().setNamespace("shop").setRedis(proxy.url()));
      CorralCache<String> products = database.on(node, Database.behind());
      Await.result(products.put("a", "1"));
      assertThat(primary.call("HKEYS", state).toString()).doesNotContain("receipt");

      // As a new primary answers, to which the address has moved since the write was added.
      proxy.answer("HDEL", "0");

      assertThat(Await.failure(products.put("b", "2"), ErrorCode.UNCONFIRMED))
          .hasMessageContaining("replica");
    }
  }

  @Test
  void busTakesWritesAndGivesThemToAnAddress() {
    Vertx vertx = TestCluster.vertx(0);
    List<JsonObject> calls = new CopyOnWriteArrayList<>();
    MessageConsumer<JsonObject> writer =
        vertx
            .eventBus()
            .consumer(
                "products.write",
                message -> {
                  calls.add(message.body().put("action", message.headers().get("action")));
                  if (message.body().encode().contains("bad")) {
                    message.fail(422, "not a product");
                  } else {
                    message.reply(new JsonObject());
                  }
                });
    Await.result(writer.completion());
    CacheOptions options =
        Catalog.options()
            .setLoader(LoaderOptions.address("products.load"))
            .setWriter(WriterOptions.address("products.write").setMode(WriteMode.BEHIND));
    // Past the grace of a new Redis, in which the drainer would invalidate the key once more.
    Await.result(
        cluster.start(0, cluster.options().addCache("product", options)).invalidateTag("any"));
    BiFunction<String, JsonObject, JsonObject> ask =
        (action, body) -> Await.result(Bus.request(vertx, "corral.product", action, body));

    JsonObject kettle = JsonObject.of("price", 40);
    assertThat(ask.apply("put", JsonObject.of("key", "a", "value", kettle))).isEmpty();
    assertThat(Bus.get(vertx, "corral.product", "a").getValue("value")).isEqualTo(kettle);
    Await.until(() -> assertThat(calls).hasSize(1));
    String id = calls.get(0).getJsonArray("writes").getJsonObject(0).getString("id");
    JsonObject write = JsonObject.of("id", id, "key", "a", "value", kettle, "removed", false);
    assertThat(calls.get(0))
        .isEqualTo(
            JsonObject.of("cache", "product", "writes", JsonArray.of(write), "action", "write"));

    assertThat(ask.apply("remove", JsonObject.of("key", "bad"))).isEmpty();
    Await.until(
        () ->
            assertThat(ask.apply("deadLetters", null).encode())
                .contains("not a product", "\"removed\":true"));
    assertThat(ask.apply("discardDeadLetters", JsonObject.of("keys", JsonArray.of("bad"))))
        .isEqualTo(JsonObject.of("discarded", 1));
    assertThat(
            Bus.refusal(Bus.request(vertx, "corral.product", "put", JsonObject.of("key", "a")))
                .failureCode())
        .isEqualTo(400);
    Await.result(writer.unregister());
  }

  private List<CorralCache<String>> caches(int count, CacheOptions options) {
    return cluster.startNodes(count).stream().map(node -> database.on(node, options)).toList();
  }
}
