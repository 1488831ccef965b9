package io.corral.edge;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.HttpCaching;
import io.corral.Invalidation;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Ports;
import io.corral.testing.ProxyServer;
import io.corral.testing.Visitor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.RequestOptions;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The shipped VCL and nginx configuration, on the real servers. Soft purges are tried first, since
 * one that shares a call with the repeat of a plain purge is not soft.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@ExtendWith(VertxExtension.class)
@Tag("slow")
class ProxiesTest {
  /** Its answers say a bare {@code no-store}, as those of a node that is not yet upgraded do. */
  private static final String EARLIER_RELEASE = "earlier";

  /** The node hangs up on a request for it. */
  private static final String UNANSWERED = "unanswered";

  private static final Catalog CATALOG = new Catalog(load -> load.tag("brand:7"));
  private static final Map<String, AtomicInteger> REQUESTS = new ConcurrentHashMap<>();
  private static final Map<String, Promise<Void>> SLOW_LINES = new ConcurrentHashMap<>();
  private static final Set<String> FAILING = ConcurrentHashMap.newKeySet();
  private static final List<ProxyServer> SERVERS = new ArrayList<>();

  private static Corral corral;
  private static Visitor varnish;
  private static Visitor nginx;

  @BeforeAll
  static void start(Vertx vertx, @TempDir Path forVarnish, @TempDir Path forNginx)
      throws IOException {
    int backend = Ports.free();
    varnish = new Visitor(Ports.free());
    nginx = new Visitor(Ports.free());
    int line = slowLineTo(vertx, backend);
    SERVERS.add(ProxyServer.varnish(forVarnish, varnish.port(), line));
    SERVERS.add(ProxyServer.nginx(forNginx, nginx.port(), line));
    MeterRegistry metrics = new SimpleMeterRegistry();
    corral =
        Await.result(
            Corral.create(
                vertx,
                new CorralOptions()
                    .setMeterRegistry(metrics)
                    .addEdge(Edge.varnish("http://127.0.0.1:" + varnish.port()))
                    .addEdge(Edge.nginx())));
    Duration hour = Duration.ofHours(1);
    Map<String, CorralCache<String>> caches = new HashMap<>();
    Map.of(
            "plain", new HttpCaching(),
            "shared", new HttpCaching().setEdgeTtl(hour).setStaleIfError(hour),
            "lenient", new HttpCaching().setEdgeTtl(hour).setStaleWhileRevalidate(hour),
            "asset", new HttpCaching().setEdgeTtl(hour).setBrowserTtl(hour).setImmutable(true))
        .forEach(
            (name, http) ->
                caches.put(
                    name,
                    corral.cache(name, String.class, Catalog.options().setHttp(http), CATALOG)));
    // Its origin answers each key once.
    Set<String> loaded = ConcurrentHashMap.newKeySet();
    caches.put(
        "stale",
        corral.cache(
            "stale",
            String.class,
            Catalog.options()
                .setStaleWhileRevalidate(hour)
                .setHttp(new HttpCaching().setEdgeTtl(hour).setStaleWhileRevalidate(hour)),
            (key, load) ->
                loaded.add(key) ? CATALOG.load(key, load) : Future.failedFuture("down")));
    Await.result(
        vertx
            .createHttpServer()
            .requestHandler(
                request -> {
                  String[] path = request.path().split("/", -1);
                  REQUESTS.computeIfAbsent(path[5], key -> new AtomicInteger()).incrementAndGet();
                  if (path[5].equals(EARLIER_RELEASE)) {
                    MultiMap headers = request.response().headers();
                    request
                        .response()
                        .headersEndHandler(
                            sending ->
                                headers.set(
                                    "Cache-Control",
                                    headers.get("Cache-Control").replace("private, ", "")));
                  }
                  if (FAILING.contains(path[5])) {
                    request.response().setStatusCode(503).end();
                  } else {
                    caches.get(path[3]).respond(request, path[5]);
                  }
                })
            .listen(backend, "127.0.0.1"));
    Await.until(
        () ->
            assertThat(
                    metrics
                        .get("corral.edge.purges")
                        .tag("outcome", "flushed")
                        .functionCounter()
                        .count())
                .isOne());
  }

  @AfterAll
  static void stop() {
    SERVERS.forEach(ProxyServer::close);
  }

  @Test
  void varnishKeepsAResponseUntilItIsPurgedAndHidesWhatWasMeantForIt() {
    String path = put("shared", "purged", "v1");
    Visitor.Page hit = awaitHit(path);
    assertThat(hit.header("Cache-Control")).isEqualTo("max-age=0");
    assertThat(hit.header("xkey")).isNull();
    assertThat(varnish.get(path, "If-None-Match", hit.header("ETag")).status()).isEqualTo(304);

    CATALOG.put("purged", "v2");
    Await.result(corral.invalidate(new Invalidation().key("shared", "purged")));
    Await.until(() -> assertThat(varnish.get(path).body()).isEqualTo("v2"));
  }

  @Test
  void oldResponseThatArrivesAfterTheFirstPurgeIsPurgedByALaterOne() {
    String path = put("shared", "raced", "v1");
    String witness = put("shared", "witness", "v1");
    awaitHit(witness);
    Promise<Void> line = Promise.promise();
    SLOW_LINES.put(path, line);
    CompletableFuture<Visitor.Page> slow = varnish.send("GET", path);
    Await.until(() -> assertThat(SLOW_LINES).doesNotContainKey(path));

    CATALOG.put("raced", "v2").put("witness", "v2");
    Await.result(corral.invalidate(new Invalidation().keys("shared", List.of("raced", "witness"))));
    Await.until(() -> assertThat(varnish.get(witness).body()).isEqualTo("v2"));
    line.complete();

    assertThat(slow.join().body()).isEqualTo("v1");
    Await.until(() -> assertThat(varnish.get(path).body()).isEqualTo("v2"));
  }

  @Test
  @Order(1)
  void varnishUsesItsErrorWindowOnlyWhenTheFetchFails() {
    String path = put("shared", "failing", "v1");
    awaitHit(path);

    FAILING.add("failing");
    CATALOG.put("failing", "v2");
    int before = requests("failing");
    Await.result(corral.invalidate(new Invalidation().key("shared", "failing").soft()));
    Await.until(
        () -> {
          if (!varnish.get(path).body().equals("v1")) {
            throw new IllegalStateException("the old response was not served");
          }
          assertThat(requests("failing")).isGreaterThan(before + 2);
        });

    FAILING.remove("failing");
    assertThat(varnish.get(path).body()).isEqualTo("v2");
  }

  @Test
  @Order(1)
  void afterASoftPurgeVarnishAnswersAtOnceWhileItRevalidates() {
    String path = put("lenient", "soft", "v1");
    awaitHit(path);
    Promise<Void> line = Promise.promise();
    SLOW_LINES.put(path, line);
    CATALOG.put("soft", "v2");
    Await.result(corral.invalidate(new Invalidation().key("lenient", "soft").soft()));

    Await.until(
        () ->
            assertThat(varnish.get(path).body().equals("v1") && !SLOW_LINES.containsKey(path))
                .isTrue());
    line.complete();
    Await.until(() -> assertThat(varnish.get(path).body()).isEqualTo("v2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"both", EARLIER_RELEASE})
  @Order(1)
  void varnishKeepsItsStaleCopyWhileCorralHasOnlyAStaleOneToo(String key) {
    String path = put("stale", key, "v1");
    awaitHit(path);
    int before = requests(key);
    Await.result(corral.invalidate(new Invalidation().key("stale", key).soft()));

    Await.until(
        () -> {
          if (!varnish.get(path).header("Cache-Status").endsWith("varnish; hit")) {
            throw new IllegalStateException("Varnish gave up its copy");
          }
          assertThat(requests(key)).isGreaterThan(before + 2);
        });
  }

  @Test
  void nginxKeepsAnAssetAndAPageOnlyBriefly() {
    String asset = put("asset", "logo", "v1");
    nginx.get(asset);
    Visitor.Page kept = nginx.get(asset);
    assertThat(kept.header("X-Cache")).isEqualTo("HIT");
    assertThat(kept.header("Cache-Control")).contains("immutable");

    String page = put("lenient", "brief", "v1");
    Await.until(() -> assertThat(nginx.get(page).header("X-Cache")).isEqualTo("HIT"));
    CATALOG.put("brief", "v2");
    Await.result(corral.invalidate(new Invalidation().key("lenient", "brief")));
    Await.until(() -> assertThat(nginx.get(page).body()).isEqualTo("v2"));
  }

  @Test
  void neitherKeepsWhatItMayNotOrPassesOnAnythingButReads() {
    for (Visitor proxy : List.of(varnish, nginx)) {
      String key = "via" + proxy.port();
      proxy.get(put("plain", key, "v"));
      proxy.get(put("plain", key, "v"));
      proxy.get(put("asset", key, "v"), "Authorization", "Bearer t");
      proxy.get(put("asset", key, "v"));
      assertThat(requests(key)).isEqualTo(4);

      assertThat(proxy.send("DELETE", put("plain", key, "v")).join().status()).isEqualTo(403);
      assertThat(proxy.get("/v1/status").status()).isEqualTo(403);
    }
    assertThat(
            varnish.send("PURGE", "/", "xkey", "0", "X-Forwarded-For", "192.0.2.1").join().status())
        .isEqualTo(403);
  }

  @Test
  void whatMustNotBeKeptSaysSoToACdnFurtherOutEvenIfTheProxyMadeIt() {
    for (Visitor proxy : List.of(varnish, nginx)) {
      List<Visitor.Page> pages =
          List.of(
              proxy.get(put("plain", "unkept", "v")),
              proxy.get("/v1/status"),
              proxy.get(put("plain", UNANSWERED, "v")));

      assertThat(pages).map(page -> page.status() / 100).containsExactly(2, 4, 5);
      assertThat(pages)
          .map(page -> page.headers().allValues("Cache-Control"))
          .containsOnly(List.of("private, no-store"));
      assertThat(proxy.get("/v1/caches/shared/entries/absent").headers().allValues("Cache-Control"))
          .singleElement()
          .asString()
          .startsWith("max-age=0");
    }
  }

  private static Visitor.Page awaitHit(String path) {
    AtomicReference<Visitor.Page> page = new AtomicReference<>();
    Await.until(
        () ->
            assertThat(page.updateAndGet(last -> varnish.get(path)).header("Cache-Status"))
                .endsWith("varnish; hit"));
    return page.get();
  }

  private static String put(String cache, String key, String value) {
    CATALOG.put(key, value);
    return "/v1/caches/" + cache + "/entries/" + key;
  }

  private static int requests(String key) {
    return REQUESTS.get(key).get();
  }

  /** A hop that can hold up one response, after Corral has sent it. Returns its port. */
  private static int slowLineTo(Vertx vertx, int backend) {
    HttpClient client = vertx.createHttpClient();
    Handler<HttpServerRequest> hop =
        request ->
            client
                .request(
                    new RequestOptions()
                        .setHost("127.0.0.1")
                        .setPort(backend)
                        .setURI(request.uri())
                        .setHeaders(request.headers()))
                .compose(HttpClientRequest::send)
                .compose(
                    response ->
                        response
                            .body()
                            .compose(
                                body -> {
                                  Promise<Void> held = SLOW_LINES.remove(request.path());
                                  request
                                      .response()
                                      .setStatusCode(response.statusCode())
                                      .headers()
                                      .addAll(response.headers());
                                  return (held == null
                                          ? Future.<Void>succeededFuture()
                                          : held.future())
                                      .compose(open -> request.response().end(body));
                                }));
    Handler<HttpServerRequest> line =
        request -> {
          if (request.path().endsWith(UNANSWERED)) {
            request.connection().close();
          } else {
            hop.handle(request);
          }
        };
    return Await.result(vertx.createHttpServer().requestHandler(line).listen(0, "127.0.0.1"))
        .actualPort();
  }
}
