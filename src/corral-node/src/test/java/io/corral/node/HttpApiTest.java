package io.corral.node;

import static io.corral.testing.Client.encode;
import static io.corral.testing.Client.entry;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Invalidation;
import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(VertxExtension.class)
class HttpApiTest {
  private static final String INVALIDATIONS = "/v1/invalidations";

  private static Site site;
  @AutoClose private static TestNode node;
  private static Client client;

  @BeforeAll
  static void start(Vertx vertx) {
    site = new Site(vertx);
    node =
        TestNode.start(
            site,
            """
            http: {port: 0}
            caches:
              page: {ttl: 1h, loader: {url: "SITE/{key}", headers: {X-Key: hunter2}}}
              query: {ttl: 1h, loader: {url: "SITE/?k={key}"}}
              counted: {ttl: 1h, loader: {url: "SITE/counted/{key}"}}
            """);
    client = node.client();
  }

  @Test
  void theFirstReadIsForwardedAndTheNextIsAHit() {
    Reply first = client.get(entry("page", "twice"));
    Reply second = client.get(entry("page", "twice"));

    assertThat(first.header("Cache-Status")).isEqualTo("corral; fwd=uri-miss; detail=origin");
    assertThat(second.header("Cache-Status")).isEqualTo("corral; hit; detail=local");
    assertThat(second.body()).isEqualTo("/twice");
  }

  @Test
  void cachedHtmlCanNeitherRunNorBeCachedAgain() {
    site.on("/html", asked -> asked.response().putHeader("Content-Type", "text/html").end("<b>"));

    Reply reply = client.get(entry("page", "html"));

    assertThat(reply.header("Content-Type")).isEqualTo("text/html");
    assertThat(reply.header("Cache-Control")).isEqualTo("private, no-store");
    assertThat(reply.header("X-Content-Type-Options")).isEqualTo("nosniff");
    assertThat(reply.header("Content-Security-Policy")).startsWith("sandbox;");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET /",
        "GET /page/page.css",
        "GET /health/live",
        "GET /health/ready",
        "GET /metrics",
        "GET /v1/status",
        "GET /v1/caches/page/top",
        "GET /v1/caches/page/copies/k",
        "GET /v1/caches/page/dead-letters",
        "GET /v1/caches/none/entries/k",
        "DELETE /v1/caches/page/entries/k",
        "PATCH /v1/mode",
        "GET /nothing",
        "GET /%zz",
        "OPTIONS *",
        "GET / /"
      })
  void noAnswerOrErrorMayBeKeptEvenByFastly(String line) {
    String[] request = line.split(" ", 2);

    assertThat(client.send(request[0], request[1]).headers().getAll("Cache-Control"))
        .containsExactly("private, no-store");
  }

  @Test
  void headGivesTheLengthWithoutTheValue() {
    Reply reply = client.send("HEAD", entry("page", "head"));

    assertThat(reply.header("Content-Length")).isEqualTo("5");
    assertThat(reply.body()).isEmpty();
  }

  @Test
  void aKeyIsDecodedExactlyOnce() {
    assertThat(client.get(entry("query", "a+b")).body()).isEqualTo("/?k=a%2Bb");
    assertThat(client.get(entry("query", "a%2Fb")).body()).isEqualTo("/?k=a%2Fb");
    assertThat(client.get(entry("query", "a%252Fb")).body()).isEqualTo("/?k=a%252Fb");
    assertThat(client.get(entry("query", "%2E%2E")).body()).isEqualTo("/?k=..");
    assertThat(client.get(entry("query", ".")).body()).isEqualTo("/?k=.");
    assertThat(client.get(entry("query", "a;b=c")).body()).isEqualTo("/?k=a%3Bb%3Dc");
    assertThat(client.get(entry("query", "Å")).body()).isEqualTo("/?k=%C3%85");
  }

  @Test
  void theLongestKeyIsServedAndALongerOneRefused() {
    String longest = encode("é".repeat(512));

    assertThat(client.get(entry("query", longest)).body()).isEqualTo("/?k=" + longest);
    assertThat(client.get(entry("query", longest + "x")).problem(400, "BAD_REQUEST"))
        .contains("1024 bytes");
  }

  @Test
  void aMalformedKeyIsABadRequest() {
    for (String key :
        List.of("", "%", "%4", "%zz", "%-1", "%FF", "%C0%AF", "%ED%A0%80", "a/b", "a/")) {
      assertThat(client.get(entry("page", key)).problem(400, "BAD_REQUEST")).startsWith("key ");
      client.send("DELETE", entry("page", key)).problem(400, "BAD_REQUEST");
    }
  }

  @Test
  void anUnknownCacheRouteOrMethodIsNamed() {
    assertThat(client.get(entry("pages", "1")).problem(404, "UNKNOWN_CACHE")).contains("\"pages\"");
    assertThat(client.get("/v2/%zz").problem(404, "UNKNOWN_ROUTE")).contains("/v2/%zz");
    Reply patch = client.send("PATCH", entry("page", "1"));
    assertThat(patch.problem(405, "METHOD_NOT_ALLOWED")).contains("PATCH");
    assertThat(patch.header("Allow")).isEqualTo("DELETE, GET, HEAD, PUT");
  }

  @Test
  void aRequestThatIsOversizedOrNotHttpGetsAProblemToo() {
    client.get(entry("page", "k".repeat(8200))).problem(413, "TOO_LARGE");
    client.with("X-Pad: " + "x".repeat(16_400)).get("/v1/status").problem(413, "TOO_LARGE");
    client.raw("hello\r\n\r\n").problem(400, "BAD_REQUEST");
    client.raw("GET /v1/status HTTP/1.1\r\n\r\n").problem(400, "BAD_REQUEST");
    client.send("OPTIONS", "*").problem(400, "BAD_REQUEST");
    client.with("Content-Length: x").send("POST", INVALIDATIONS).problem(400, "BAD_REQUEST");
  }

  @Test
  void deleteMakesTheNextReadLoad() {
    client.get(entry("page", "a%2Fb"));

    assertThat(client.send("DELETE", entry("page", "a%2Fb")).status()).isEqualTo(204);

    client.get(entry("page", "a%2Fb"));
    assertThat(site.requests("/a%2Fb")).isEqualTo(2);
  }

  @Test
  void aWriterMayInvalidateACacheThatThisNodeDoesNotDeclare() {
    assertThat(client.send("DELETE", entry("elsewhere", "1")).status()).isEqualTo(204);
  }

  @Test
  void anInvalidationIsJsonWhateverItsContentTypeSays() {
    client.get(entry("page", "form"));
    Client curl = client.with("Content-Type: application/x-www-form-urlencoded");

    Reply reply = curl.post(INVALIDATIONS, "{\"keys\": {\"page\": [\"form\", \"100%\"]}}");

    assertThat(reply.status()).isEqualTo(204);
    client.get(entry("page", "form"));
    assertThat(site.requests("/form")).isEqualTo(2);
  }

  @Test
  void aMalformedInvalidationIsRefusedWithItsCause() {
    assertThat(refusalOf("")).contains("must be a JSON object");
    assertThat(refusalOf("[]")).contains("must be a JSON object");
    assertThat(refusalOf("{\"tags\": [")).contains("line 1", "ends too early");
    assertThat(refusalOf("{tags: []}")).contains("malformed JSON");
    assertThat(refusalOf("{} {}")).contains("more than one");
    assertThat(refusalOf("{\"tags\": [\"a\"], \"tags\": []}")).contains("Duplicate", "tags");
    assertThat(refusalOf("{\"tag\": []}")).contains("tag is unknown");
    assertThat(refusalOf("{\"keys\": {\"page\": [42]}}")).contains("keys.page[0]");
  }

  @Test
  void anInvalidationHolds100000ItemsAndNoMore() {
    List<String> keys = IntStream.range(0, 100_000).mapToObj(i -> "k".repeat(100) + i).toList();
    JsonObject full = new Invalidation().keys("page", keys).toJson();

    assertThat(client.post(INVALIDATIONS, full.encode()).status()).isEqualTo(204);
    full.put("tags", JsonArray.of("one more"));
    client.post(INVALIDATIONS, full.encode()).problem(413, "TOO_LARGE");
    client.post(INVALIDATIONS, "{\"tags\": [" + "[],".repeat(300_000)).problem(413, "TOO_LARGE");
  }

  @Test
  void anOversizedBodyIsRefusedBeforeItIsSent() {
    Client asking = client.with("Expect: 100-continue").with("Content-Length: 200000000");

    asking.send("POST", INVALIDATIONS).problem(413, "TOO_LARGE");
  }

  @Test
  void aClientThatAsksFirstIsToldToContinue() throws IOException {
    Client asking = client.with("Expect: 100-continue").with("Content-Length: 2");
    try (Socket socket = asking.open(asking.head("POST", INVALIDATIONS))) {
      assertThat(Client.read(socket).status()).isEqualTo(100);
      socket.getOutputStream().write("{}".getBytes(UTF_8));
      assertThat(Client.read(socket).status()).isEqualTo(204);
    }
  }

  @Test
  void statusShowsTheCachesAndNoSecret() {
    Reply reply = client.get("/v1/status");

    assertThat(new JsonObject(reply.body()).getJsonObject("caches").fieldNames()).contains("page");
    assertThat(reply.body()).doesNotContain("hunter2");
  }

  @Test
  void metricsCountGetsLoadsAndPreventedStampedes() {
    String prevented = "corral_prevented_stampede_total{cache=\"counted\"} 1.0";
    AtomicInteger keys = new AtomicInteger();
    // Nothing shows that the second read has arrived; if it came too late, it was a local hit.
    Await.until(
        () -> {
          readTwiceAtOnce("" + keys.incrementAndGet());
          assertThat(client.get("/metrics").body()).contains(prevented);
        });

    Reply metrics = client.get("/metrics");

    double loads = keys.get();
    assertThat(metrics.header("Content-Type")).startsWith("text/plain; version=0.0.4");
    assertThat(metrics.body().lines())
        .contains(
            "corral_gets_total{cache=\"counted\",source=\"origin\"} " + (loads + 1),
            "corral_gets_total{cache=\"counted\",source=\"local\"} " + (loads - 1),
            "corral_loads_total{cache=\"counted\",outcome=\"found\"} " + loads);
  }

  private static void readTwiceAtOnce(String key) throws IOException {
    String read = client.head("GET", entry("counted", key));
    CompletableFuture<HttpServerResponse> load = site.hold("/counted/" + key);
    try (Socket first = client.open(read);
        Socket second = client.open(read)) {
      load.join().end("value");
      assertThat(Client.read(first).body()).isEqualTo("value");
      assertThat(Client.read(second).body()).isEqualTo("value");
    }
  }

  private static String refusalOf(String body) {
    return client.post(INVALIDATIONS, body).problem(400, "BAD_REQUEST");
  }
}
