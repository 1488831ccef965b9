package io.corral;

import static io.vertx.core.Future.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Health;
import io.corral.testing.Await;
import io.corral.testing.Bus;
import io.corral.testing.Catalog;
import io.corral.testing.Database;
import io.corral.testing.LogLines;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code inspect}, {@code top} and {@code status}, over the cluster. */
@Tag("slow")
class ReportsTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  private final Catalog catalog = new Catalog(load -> load.tag("brand:7")).put("42", "kettle");

  @Test
  void inspectShowsEveryCopyAndWhatEndedItWithoutLoading() {
    List<Corral> nodes = cluster.startNodes(3);
    CorralCache<String> first = catalog.on(nodes.get(0));
    catalog.on(nodes.get(1), Catalog.options().setVersion(2));
    Await.result(first.get("42"));

    JsonObject report = Await.result(nodes.get(2).inspect("product", "42"));
    assertThat(partOf(report, nodes.get(0)).getJsonObject("copy").getMap())
        .containsEntry("state", "fresh")
        .containsEntry("valid", true)
        .containsEntry("preview", "kettle")
        .containsEntry("tags", List.of("brand:7"));
    assertThat(partOf(report, nodes.get(1)).getMap())
        .containsEntry("copy", null)
        .containsEntry("version", 2);
    assertThat(partOf(report, nodes.get(2)).getBoolean("declared")).isFalse();
    assertThat(report.getJsonArray("redis")).hasSize(2);
    assertThat(report.getValue("lastInvalidation")).isNull();

    Await.result(nodes.get(1).invalidate(new Invalidation().tag("brand:7").soft()));
    assertThat(redisCopy(nodes.get(0)).getMap())
        .containsEntry("state", "expired")
        .containsEntry("why", "it was softly invalidated");

    Await.result(nodes.get(1).invalidateTag("brand:7"));
    assertThat(redisCopy(nodes.get(0)).getMap())
        .containsEntry("valid", false)
        .containsEntry("why", "the tag \"brand:7\" was invalidated after its load began");
    assertThat(
            Await.result(nodes.get(2).inspect("product", "42"))
                .getJsonObject("lastInvalidation")
                .getMap())
        .containsEntry("of", "the tag \"brand:7\"")
        .containsEntry("soft", false);
    assertThat(catalog.loads()).isOne();
    Await.failure(nodes.get(0).inspect("prodcut", "42"), ErrorCode.UNKNOWN_CACHE);
  }

  @Test
  void inspectShowsWhoLoadsAndWhoFollowsAndWorksWithoutRedis() {
    List<Corral> nodes = cluster.startNodes(2);
    List<CorralCache<String>> caches = nodes.stream().map(catalog::on).toList();
    catalog.hold();
    Future<String> leading = caches.get(0).get("42");
    catalog.awaitLoads(1);
    Future<String> following = caches.get(1).get("42");

    Await.until(
        () -> {
          JsonObject report = Await.result(nodes.get(0).inspect("product", "42"));
          assertThat(partOf(report, nodes.get(0)).getJsonObject("load").getString("state"))
              .isEqualTo("loading");
          assertThat(partOf(report, nodes.get(1)).getJsonObject("load").getString("leader"))
              .isEqualTo(idOf(nodes.get(0)));
        });
    catalog.release();
    Await.results(List.of(leading, following));

    cluster.redis().kill();
    Status.awaitLease(nodes.get(1), false);
    JsonObject report = Await.result(nodes.get(0).inspect("product", "42"));
    assertThat(partOf(report, nodes.get(1)).getJsonObject("copy").getString("why"))
        .isEqualTo("the node has no lease");
    assertThat(report.getJsonArray("redis").getJsonObject(0).getString("error"))
        .contains("redis://");
  }

  @Test
  void topAddsUpTheNodes() {
    List<Corral> nodes = cluster.startNodes(2);
    catalog.put("large", "x".repeat(900));
    List<CorralCache<String>> caches = nodes.stream().map(catalog::on).toList();
    IntStream.range(0, 100).forEach(i -> Await.result(caches.get(i % 2).get("42")));
    Await.result(caches.get(1).get("large"));
    for (int i = 0; i < 3; i++) {
      Await.result(caches.get(1).get("edited").compose(read -> caches.get(1).invalidate("edited")));
    }

    JsonObject top =
        Await.result(
            Bus.request(TestCluster.vertx(0), "corral", "top", JsonObject.of("cache", "product")));
    assertThat(top.getJsonArray("byReads").getJsonObject(0))
        .isEqualTo(
            JsonObject.of("key", "42", "reads", 100, "misses", 1, "hitRatio", 0.99, "size", 6)
                .put("loads", 1)
                .put("refreshes", 0));
    JsonObject mostLoaded = top.getJsonArray("byLoads").getJsonObject(0);
    assertThat(mostLoaded.getString("key")).isEqualTo("edited");
    assertThat(mostLoaded.getLong("loads")).isEqualTo(3);
    assertThat(top.getJsonArray("byMisses").getJsonObject(0).getMap())
        .containsEntry("key", "edited")
        .containsEntry("hitRatio", 0.0);
    assertThat(top.getJsonArray("bySize").getJsonObject(0).getString("key")).isEqualTo("large");
  }

  @Test
  void statusShowsEveryNodeAndOnlyTheOptionsThatDiffer() {
    List<Corral> nodes = cluster.startNodes(3);
    catalog.on(nodes.get(0));
    catalog.on(nodes.get(1), Catalog.options().setTtl(Duration.ofMinutes(5)));

    JsonObject status = Status.of(nodes.get(2));
    assertThat(status.getJsonArray("nodes"))
        .extracting(node -> ((JsonObject) node).getString("node"))
        .containsExactlyInAnyOrderElementsOf(nodes.stream().map(ReportsTest::idOf).toList());
    JsonObject values = JsonObject.of(idOf(nodes.get(0)), "1h", idOf(nodes.get(1)), "5m");
    assertThat(status.getJsonArray("differences"))
        .containsExactly(JsonObject.of("option", "caches.product.ttl", "values", values));
  }

  @Test
  void nodeThatHasLostRedisIsStillShownByTheOthers() {
    cluster.redis().call("ACL", "SETUSER", "second", "on", ">pw", "~*", "+@all");
    Corral first = cluster.start(0);
    RedisConfig own = new RedisConfig(cluster.redis().url()).setUser("second").setPassword("pw");
    Corral second = cluster.start(1, cluster.options().setRedis(own));
    catalog.on(second);
    Await.until(() -> assertThat(Status.of(first).getJsonArray("peers")).hasSize(1));

    cluster.redis().call("ACL", "DELUSER", "second");
    Await.until(() -> assertThat(Status.of(first).getJsonArray("peers")).isEmpty());
    assertThat(partOf(Status.of(first), second).getJsonObject("lease").getBoolean("held"))
        .isFalse();
    assertThat(partOf(Await.result(first.inspect("product", "42")), second).getBoolean("leased"))
        .isFalse();
  }

  @Test
  void statusGivesTheLastFailureOfEachKindWithoutItsSecrets() {
    Corral node = cluster.start(0);
    CorralCache<String> products = catalog.on(node);
    String refusal = "no route to jdbc:postgresql://db/shop?user=shop&password=hunter2";
    try (LogLines log = LogLines.of("io.corral.loader")) {
      for (String failing : List.of("k", "l")) {
        Await.failure(
            products.get(failing, (key, load) -> failedFuture(refusal)), ErrorCode.LOAD_FAILED);
      }
      assertThat(log.lines()).first().asString().endsWith("jdbc:postgresql://db/shop?***");
    }
    Await.failure(
        products.update("k", (key, load) -> failedFuture(refusal)), ErrorCode.WRITE_FAILED);

    assertThat(Status.cache(node).getJsonObject("loads").getJsonObject("lastFailure").getMap())
        .containsEntry("error", "the loader failed; the log of its node has the cause");
    assertThat(
            Status.cache(node)
                .getJsonObject("writes")
                .getJsonObject("lastFailure")
                .getString("error"))
        .endsWith("no route to jdbc:postgresql://db/shop?***");
    assertThat(Status.of(node).encode()).doesNotContain("hunter2");

    cluster.redis().kill();
    Await.failure(products.invalidate("k"), ErrorCode.UNCONFIRMED);
    assertThat(Status.of(node).getJsonObject("invalidations").encode()).contains("not confirmed");
  }

  @Test
  void statusSaysThatRedisIsFullAndThatValuesAreTooLarge() {
    Corral node = cluster.start(0);
    CorralCache<String> products =
        catalog.put("large", "x".repeat(2000)).on(node, Catalog.options().setMaxValueSize(1024));
    cluster.redis().call("CONFIG", "SET", "maxmemory", "1");
    Await.results(List.of(products.get("42"), products.get("large")));

    Await.until(
        () -> {
          Health health = Health.of(new ClusterStatus(Status.of(node)), 1);
          assertThat(health.problems()).anyMatch(problem -> problem.startsWith("Redis is full"));
          assertThat(health.notes()).anyMatch(note -> note.endsWith("above maxValueSize"));
        });
  }

  @Test
  void statusNamesARedisThatCachedValuesCanFillBeforeAWriteIsRefused() {
    cluster.redis().call("CONFIG", "SET", "appendonly", "yes");
    cluster.redis().call("CONFIG", "SET", "maxmemory", "100mb");
    Corral node = cluster.start(0, cluster.options().addCache("product", Database.behind()));
    Supplier<List<String>> notes = () -> Health.of(new ClusterStatus(Status.of(node)), 1).notes();

    Await.until(() -> assertThat(notes.get()).anyMatch(note -> note.endsWith("is noeviction")));

    cluster.redis().call("CONFIG", "SET", "maxmemory-policy", "volatile-lru");
    Await.until(() -> assertThat(notes.get()).noneMatch(note -> note.contains("noeviction")));
  }

  @Test
  void inspectSaysWhatAReadWouldDoOnEachNode() {
    List<Corral> nodes = cluster.startNodes(2);
    CacheOptions options = Catalog.options().setStaleIfError(Duration.ofHours(1));
    CorralCache<String> loading = catalog.on(nodes.get(0), options);
    CorralCache<String> reading = nodes.get(1).cache("product", String.class, options);
    Supplier<List<String>> outcomes =
        () -> {
          JsonObject report = Await.result(nodes.get(0).inspect("product", "42"));
          return nodes.stream()
              .map(node -> partOf(report, node).getJsonObject("read").getString("outcome"))
              .toList();
        };

    assertThat(outcomes.get()).containsExactly("load", "fails");
    Await.failure(reading.get("42"), ErrorCode.LOAD_FAILED);

    Await.result(loading.get("42"));
    assertThat(outcomes.get()).containsExactly("fresh", "fresh");

    Await.result(nodes.get(0).invalidate(new Invalidation().key("product", "42").soft()));
    assertThat(outcomes.get()).containsExactly("load-or-stale", "stale");
    assertThat(Await.result(reading.getEntry("42")).stale()).isTrue();
    assertThat(Await.result(loading.getEntry("42")).source()).isEqualTo(Source.ORIGIN);
  }

  private static JsonObject redisCopy(Corral node) {
    return Await.result(node.inspect("product", "42"))
        .getJsonArray("redis")
        .getJsonObject(0)
        .getJsonObject("copy");
  }

  private static JsonObject partOf(JsonObject report, Corral node) {
    String id = idOf(node);
    return report.getJsonArray("nodes").stream()
        .map(JsonObject.class::cast)
        .filter(part -> part.getString("node").equals(id))
        .findAny()
        .orElseThrow();
  }

  private static String idOf(Corral node) {
    return Status.of(node).getString("node");
  }
}
