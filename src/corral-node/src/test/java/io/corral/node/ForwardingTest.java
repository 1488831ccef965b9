package io.corral.node;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.BatchLoader;
import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.ErrorCode;
import io.corral.HttpCaching;
import io.corral.Invalidation;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.corral.web.AdminOptions;
import io.corral.web.CorralAdmin;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.eventbus.DeliveryContext;
import io.vertx.core.eventbus.EventBus;
import io.vertx.core.eventbus.Message;
import io.vertx.core.http.HttpServer;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** HTTP and the command line on a node that cannot load. Each test has caches of its own. */
@Tag("slow")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ForwardingTest {
  private static final int MB = 1024 * 1024;

  // The second byte of a message between nodes.
  private static final int SURVEY = 80;
  private static final int BEGIN = 81;
  private static final int POLL = 82;

  private final TestCluster cluster = new TestCluster();
  private final List<Runnable> cleanups = new ArrayList<>();
  private Corral front;
  private Corral back;
  private Corral spare;
  private HttpServer server;
  private Client client;

  @BeforeAll
  void start() {
    TestCluster.vertx(2);
    front = cluster.start(0, cluster.options().setMaxMemory(16 * MB));
    back = cluster.start(1);
    startSpare();
    Router routes = CorralAdmin.router(front, new AdminOptions());
    server =
        result(
            TestCluster.vertx(0).createHttpServer().requestHandler(routes).listen(0, "127.0.0.1"));
    client = new Client(server.actualPort());
  }

  @AfterEach
  void nothingStaysCharged() {
    cleanups.forEach(Runnable::run);
    cleanups.clear();
    for (Corral node : List.of(front, back, spare)) {
      Await.until(
          () ->
              assertThat(Status.of(node).getJsonObject("memory").getJsonObject("byUse").stream())
                  .filteredOn(
                      use ->
                          List.of("reads", "values", "bodies", "responses", "peers")
                              .contains(use.getKey()))
                  .hasSize(5)
                  .allMatch(use -> ((Number) use.getValue()).longValue() == 0));
    }
  }

  @AfterAll
  void stop() {
    result(server.close());
    cluster.afterEach(null);
  }

  @Test
  void undeclaredCacheIsReadOnAnotherNodeAndIsNeverOld() {
    Catalog origin = new Catalog().put("a/é", "old");
    declare(back, "plain", options().setEventBus(false), origin);
    String path = Client.entry("plain", Client.encode("a/é"));

    Reply first = client.get(path);

    assertThat(first.body()).isEqualTo("old");
    assertThat(first.header("Content-Type")).startsWith("text/plain");
    assertThat(first.header("Cache-Status")).endsWith("detail=peer");
    Client revalidating = client.with("If-None-Match: " + first.header("ETag"));
    assertThat(revalidating.get(path).status()).isEqualTo(304);
    assertThat(origin.loads()).isOne();
    origin.put("a/é", "");
    result(spare.invalidate(new Invalidation().key("plain", "a/é")));
    assertThat(revalidating.get(path))
        .extracting(Reply::status, Reply::body)
        .containsExactly(200, "");
    client.get(Client.entry("plain", "none")).problem(404, "ABSENT");
    assertThat(client.post("/v1/caches/plain/get-all", keys("none", "a/é")).body())
        .isEqualTo("{\"values\":{\"a/é\":\"\"}}");
  }

  @Test
  void nodeWithoutALoaderForwardsOnlyWhatItLacksAndJavaForwardsNothing() {
    Catalog origin = new Catalog().put("a", "1").put("b", "2");
    declare(back, "shared", options(), origin);
    CorralCache<String> own = front.cache("shared", String.class, options());

    assertThat(sourceOf("shared", "a")).isEqualTo("peer");
    // The look that finds it in Redis puts it in the local tier.
    Await.until(() -> assertThat(sourceOf("shared", "a")).isEqualTo("local"));
    assertThat(client.post("/v1/caches/shared/get-all", keys("a", "b")).body())
        .isEqualTo("{\"values\":{\"a\":\"1\",\"b\":\"2\"}}");
    assertThat(client.post("/v1/caches/shared/warm", keys("a", "c")).status()).isEqualTo(204);

    assertThat(origin.loads()).isEqualTo(3);
    assertThat(
            Status.of(front)
                .getJsonObject("caches")
                .getJsonObject("shared")
                .getJsonObject("loads")
                .getMap())
        .doesNotContainKey("lastFailure");
    assertThat(Await.failure(own.get("d"), ErrorCode.LOAD_FAILED))
        .hasMessageContaining("no loader");
  }

  @Test
  void largeValueKeepsItsBytesAndOnePastTheBudgetIsRefused() {
    byte[] bytes = new byte[MB + 1];
    new Random(1).nextBytes(bytes);
    back.cache(
        "images",
        Buffer.class,
        options(),
        (key, load) ->
            succeededFuture(Buffer.buffer(key.equals("fits") ? bytes : new byte[6 * MB])));

    assertThat(Cli.at("http://127.0.0.1:" + client.port()).ok("get", "images", "fits").bytes())
        .isEqualTo(bytes);
    assertThat(client.get(Client.entry("images", "huge")).problem(413, "TOO_LARGE"))
        .contains("maxMemory of 16MB");
  }

  @Test
  void staleValueIsMarkedAndNoEdgeMayKeepAForwardedOne() {
    Catalog origin = new Catalog().put("a", "1");
    Duration hour = Duration.ofHours(1);
    declare(
        back,
        "pages",
        options().setStaleWhileRevalidate(hour).setHttp(new HttpCaching().setEdgeTtl(hour)),
        origin);
    String path = Client.entry("pages", "a");

    Reply first = client.get(path);

    assertThat(first.header("Cache-Control")).isEqualTo("private, no-store");
    assertThat(client.with("If-None-Match: " + first.header("ETag")).get(path).status())
        .isEqualTo(200);
    result(back.invalidate(new Invalidation().cache("pages").soft()));
    assertThat(client.get(path).header("Cache-Status")).contains("ttl=-");
  }

  @Test
  void failuresKeepTheirCodes() {
    Promise<String> late = Promise.promise();
    back.cache("failing", String.class, options(), (key, load) -> failedFuture("down"));
    back.cache(
        "hanging",
        String.class,
        options().setLoadTimeout(Duration.ofMillis(50)),
        (key, load) -> late.future());

    client.get(Client.entry("failing", "a")).problem(502, "LOAD_FAILED");
    client.post("/v1/caches/failing/get-all", keys("a")).problem(502, "LOAD_FAILED");
    client.post("/v1/caches/failing/warm", keys("a")).problem(502, "LOAD_FAILED");
    client.post("/v1/caches/failing/warm", keys("")).problem(400, "BAD_REQUEST");
    client.get(Client.entry("hanging", "a")).problem(504, "LOAD_TIMEOUT");
    late.complete();
  }

  @Test
  void unknownCacheIsRefusedAndItsConnectionGoesOn() throws IOException {
    String body = keys("a".repeat(200_000));
    String post =
        "POST /v1/caches/nothing/warm HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s";

    try (Socket socket =
        client.open(
            post.formatted(body.length(), body)
                + client.head("GET", Client.entry("nothing", "a")))) {
      Client.read(socket).problem(404, "UNKNOWN_CACHE");
      Client.read(socket).problem(404, "UNKNOWN_CACHE");
    }
  }

  @Test
  void withNoLoaderAnywhereARequestGoesToOneNodeAndNoFurther() {
    CorralCache<String> brought = back.cache("brought", String.class, options());
    spare.cache("brought", String.class, options());
    result(brought.get("a", (key, load) -> succeededFuture("1")));
    Await.until(() -> assertThat(client.get(Client.entry("brought", "a")).body()).isEqualTo("1"));
    AtomicInteger errands = new AtomicInteger();
    intercept(BEGIN, message -> errands.incrementAndGet() > 0, 0, 1, 2);

    assertThat(client.get(Client.entry("brought", "b")).problem(502, "LOAD_FAILED"))
        .contains("no loader");

    assertThat(errands).hasValue(1);
  }

  @Test
  void nodeOfAnotherVersionOfTheCacheIsNotAsked() {
    declare(back, "versioned", options().setVersion(2), new Catalog().put("a", "second"));
    front.cache("versioned", String.class, options());

    client.get(Client.entry("versioned", "a")).problem(502, "LOAD_FAILED");

    declare(spare, "versioned", options(), new Catalog().put("a", "first"));
    assertThat(client.get(Client.entry("versioned", "a")).body()).isEqualTo("first");
  }

  @Test
  void longWarmingGoesInPartsAndOnPastAFailedLoad() {
    Map<String, String> seen = new ConcurrentHashMap<>();
    BatchLoader<String> loader =
        (keys, loads) -> {
          keys.forEach(key -> seen.put(key, key));
          return keys.contains("0") ? failedFuture("down") : succeededFuture(Map.of());
        };
    back.cache("many", String.class, options().setNegativeTtl(Duration.ZERO), loader);
    String[] keys =
        IntStream.rangeClosed(0, 10_000).mapToObj(Integer::toString).toArray(String[]::new);

    client.post("/v1/caches/many/warm", keys(keys)).problem(502, "LOAD_FAILED");

    assertThat(seen).hasSize(keys.length);
  }

  @Test
  void slowLoadIsAwaitedAndAnotherNodeTakesOverFromOneThatFallsSilent() throws Exception {
    Catalog slow = new Catalog().put("a", "from the silent node");
    slow.hold();
    declare(back, "slow", options(), slow);
    AtomicInteger polls = new AtomicInteger();
    AtomicBoolean silent = new AtomicBoolean();
    intercept(POLL, message -> polls.incrementAndGet() == 1 || !silent.get(), 1);
    CompletableFuture<Reply> reply =
        CompletableFuture.supplyAsync(() -> client.get(Client.entry("slow", "a")));
    slow.awaitLoads(1);
    // In another version, it does not wait for the first node's load.
    declare(spare, "slow", options().setVersion(2), new Catalog().put("a", "from the next"));

    silent.set(true);

    assertThat(reply.get(60, SECONDS).body()).isEqualTo("from the next");

    assertThat(polls).hasValueGreaterThan(1);
    slow.release();
  }

  @Test
  void silenceOfTheOnlyNodeThatCanLoadIsATimeout() {
    declare(back, "lonely", options(), new Catalog());
    intercept(BEGIN, message -> false, 1);

    assertThat(client.get(Client.entry("lonely", "a")).problem(504, "LOAD_TIMEOUT"))
        .contains("stopped answering");
  }

  @Test
  void nodeThatHasJustClosedCostsTheCallerNothing() {
    declare(spare, "left", options(), new Catalog().put("a", "1"));
    assertThat(client.get(Client.entry("left", "a")).body()).isEqualTo("1");
    declare(back, "left", options(), new Catalog().put("b", "2"));

    result(spare.close());

    assertThat(client.get(Client.entry("left", "b")).body()).isEqualTo("2");
    startSpare();
  }

  @Test
  void loaderThatIsWithdrawnUnderAReadGivesWayToAnotherNodes() throws Exception {
    Catalog leaving = new Catalog();
    leaving.hold();
    Corral handle = result(Corral.create(TestCluster.vertx(1), cluster.options()));
    String verticle =
        cluster.deploy(
            1,
            context -> succeededFuture(declare(handle, "moved", options(), leaving)),
            new JsonObject());
    CompletableFuture<Reply> reply =
        CompletableFuture.supplyAsync(() -> client.get(Client.entry("moved", "a")));
    leaving.awaitLoads(1);
    declare(spare, "moved", options(), new Catalog().put("a", "1"));

    result(TestCluster.vertx(1).undeploy(verticle));

    assertThat(reply.get(60, SECONDS).body()).isEqualTo("1");
    leaving.release();
    result(handle.close());
  }

  @Test
  void nodeOfAnEarlierReleaseIsPassedOver() {
    declare(back, "mixed", options(), new Catalog().put("a", "from the old node"));
    intercept(
        SURVEY,
        message -> {
          message.fail(409, "the message is in a format that this node does not know");
          return false;
        },
        1);

    client.get(Client.entry("mixed", "a")).problem(404, "UNKNOWN_CACHE");

    declare(spare, "mixed", options(), new Catalog().put("a", "1"));
    assertThat(client.get(Client.entry("mixed", "a")).body()).isEqualTo("1");
  }

  private void startSpare() {
    spare = cluster.start(2);
    List<String> ids =
        List.of(Status.of(back).getString("node"), Status.of(spare).getString("node"));
    Await.until(
        () ->
            assertThat(Status.of(front).getJsonArray("peers").stream().map(JsonObject.class::cast))
                .filteredOn(peer -> peer.getBoolean("reached"))
                .extracting(peer -> peer.getString("node"))
                .containsExactlyInAnyOrderElementsOf(ids));
  }

  /** Until the test ends, these members get a message of this kind only if it passes. */
  private void intercept(int kind, Predicate<Message<?>> passes, int... members) {
    Handler<DeliveryContext<Object>> interceptor =
        delivery -> {
          boolean concerned =
              delivery.message().address().startsWith("__corral.")
                  && delivery.message().body() instanceof Buffer bytes
                  && bytes.getByte(1) == kind;
          if (!concerned || passes.test(delivery.message())) {
            delivery.next();
          }
        };
    for (int member : members) {
      EventBus bus = TestCluster.vertx(member).eventBus().addInboundInterceptor(interceptor);
      cleanups.add(() -> bus.removeInboundInterceptor(interceptor));
    }
  }

  private String sourceOf(String cache, String key) {
    return client.get(Client.entry(cache, key)).header("Cache-Status").replaceAll(".*detail=", "");
  }

  private static CorralCache<String> declare(
      Corral node, String name, CacheOptions options, Catalog origin) {
    return node.cache(name, String.class, options, origin);
  }

  private static CacheOptions options() {
    return Catalog.options();
  }

  private static String keys(String... keys) {
    return JsonObject.of("keys", List.of(keys)).encode();
  }
}
