package io.corral.node;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Writes through HTTP, to an origin on HTTP. */
@ExtendWith(VertxExtension.class)
@Tag("slow")
class UrlWriterTest {
  private static final String LETTERS = "/v1/caches/behind/dead-letters";

  private record Seen(String method, String id, String type, String token, String body) {}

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
              plain: {ttl: 1h, loader: {url: "SITE/{key}"}}
              through:
                ttl: 1h
                loader: {url: "SITE/loaded/{key}"}
                writer: {url: "SITE/{key}", headers: {Authorization: Bearer s3cret}}
              behind:
                ttl: 1h
                loader: {url: "SITE/loaded/{key}"}
                writer: {url: "SITE/{key}", mode: Behind}
              patient:
                ttl: 1h
                loader: {url: "SITE/loaded/{key}"}
                writer: {url: "SITE/{key}", mode: behind}
            """);
    client = node.client();
  }

  @Test
  void putAndRemoveGoThroughWithAnIdempotencyKey() {
    List<Seen> seen = answer("/a%2Fb", 201, 204);
    String entry = Client.entry("through", "a%2Fb");

    assertThat(
            client
                .with("Content-Type: application/json")
                .send("PUT", entry, "{\"price\": 40}")
                .status())
        .isEqualTo(204);
    Client.Reply read = client.get(entry);
    assertThat(read.body()).isEqualTo("{\"price\": 40}");
    assertThat(read.header("Content-Type")).isEqualTo("application/json");

    assertThat(client.send("DELETE", entry + "?remove=true").status()).isEqualTo(204);
    client.get(entry).problem(404, "ABSENT");
    assertThat(seen)
        .containsExactly(
            new Seen("PUT", seen.get(0).id, "application/json", "Bearer s3cret", "{\"price\": 40}"),
            new Seen("DELETE", seen.get(1).id, null, "Bearer s3cret", ""));
    assertThat(seen.get(0).id).matches("\"[0-9a-f-]+\"").isNotEqualTo(seen.get(1).id);
    assertThat(site.requests("/loaded/a%2Fb")).isZero();
    assertThat(client.get("/v1/status").body()).doesNotContain("s3cret");
  }

  @Test
  void writeThatTheOriginFailsIsNotCached() {
    answer("/failed", 500);

    assertThat(put("through", "failed").problem(502, "WRITE_FAILED"))
        .contains("500")
        .doesNotContain("s3cret");
    assertThat(client.get(Client.entry("through", "failed")).body()).isEqualTo("/loaded/failed");
  }

  @Test
  void badWritesAreRefusedBeforeTheyReachTheOrigin() {
    assertThat(put("plain", "x").problem(400, "BAD_REQUEST")).contains("no writer");
    put("behind", "%2E%2E").problem(400, "BAD_REQUEST");
    client
        .with("Content-Type: application/json")
        .send("PUT", Client.entry("behind", "x"), "{")
        .problem(400, "BAD_REQUEST");
    client
        .with("Content-Encoding: gzip")
        .send("PUT", Client.entry("behind", "x"), "x")
        .problem(400, "BAD_REQUEST");
    client.send("DELETE", Client.entry("behind", "x") + "?remov=true").problem(400, "BAD_REQUEST");
    client.send("DELETE", LETTERS + "?key=x").problem(400, "BAD_REQUEST");
    client.send("DELETE", LETTERS, "{\"keys\": [\"x\"]}").problem(400, "BAD_REQUEST");
    client.get(LETTERS + "?after=x").problem(400, "BAD_REQUEST");
    assertThat(site.requests("/x")).isZero();
  }

  @Test
  void onlyAFinalStatusMakesADeadLetter() {
    List<Seen> retried = answer("/retried", 408, 302, 503, 200);
    List<Seen> rejected = answer("/rejected", 422, 403, 200);
    put("behind", "retried");
    put("behind", "rejected");

    Await.until(() -> assertThat(retried).hasSize(4));
    assertThat(retried.stream().map(Seen::id).distinct()).hasSize(1);
    JsonObject letter = awaitLetter();
    assertThat(letter.getMap())
        .containsEntry("key", "rejected")
        .containsEntry("value", "text")
        .containsEntry("id", rejected.get(0).id.replace("\"", ""))
        .containsEntry("reason", "the origin answered 422");

    assertThat(new JsonObject(client.send("POST", LETTERS + "/rejected").body()))
        .isEqualTo(JsonObject.of("retried", 1));
    assertThat(awaitLetter().getString("id")).isGreaterThan(letter.getString("id"));
    assertThat(new JsonObject(client.send("DELETE", LETTERS).body()))
        .isEqualTo(JsonObject.of("discarded", 1));
    assertThat(client.get(Client.entry("behind", "rejected")).body()).isEqualTo("/loaded/rejected");
  }

  @Test
  void statusThatFindsNoFaultWithAQueuedWriteIsRetried() {
    List<List<Seen>> tries = new ArrayList<>();
    for (int status : List.of(401, 407, 408, 409, 421, 423, 425, 429, 500, 599)) {
      tries.add(answer("/passing" + status, status, 204));
      put("patient", "passing" + status);
    }

    Await.until(() -> assertThat(tries).allSatisfy(seen -> assertThat(seen).hasSize(2)));
    assertThat(tries).allSatisfy(seen -> assertThat(seen.get(1)).isEqualTo(seen.get(0)));
  }

  @Test
  void anyStatusWithRetryAfterIsRetried() {
    site.on(
        "/later", asked -> asked.response().setStatusCode(403).putHeader("Retry-After", "0").end());
    put("patient", "later");

    Await.until(() -> assertThat(site.requests("/later")).isGreaterThan(1));
    List<Seen> accepted = answer("/later", 204);
    Await.until(() -> assertThat(accepted).hasSize(1));
  }

  @Test
  void queueWaitsForAsLongAsTheOriginAsks() {
    List<Long> arrivals = new CopyOnWriteArrayList<>();
    site.on(
        "/busy",
        asked -> {
          arrivals.add(System.nanoTime());
          asked
              .response()
              .setStatusCode(arrivals.size() == 1 ? 429 : 204)
              .putHeader("Date", "Sun, 06 Nov 1994 08:49:37 GMT")
              .putHeader("Retry-After", "Sun, 06 Nov 1994 08:49:38 GMT")
              .end();
        });
    put("patient", "busy");

    Await.until(() -> assertThat(arrivals).hasSize(2));
    assertThat(arrivals.get(1) - arrivals.get(0)).isGreaterThanOrEqualTo(SECONDS.toNanos(1));
  }

  @Test
  void removalOfWhatIsGoneSucceedsButAPutToItFails() {
    answer("/gone", 404, 410, 404);
    String removal = Client.entry("through", "gone") + "?remove=true";

    assertThat(client.send("DELETE", removal).status()).isEqualTo(204);
    assertThat(client.send("DELETE", removal).status()).isEqualTo(204);
    assertThat(put("through", "gone").problem(502, "WRITE_FAILED")).contains("404");
  }

  private static JsonObject awaitLetter() {
    Supplier<JsonArray> letters =
        () -> new JsonObject(client.get(LETTERS).body()).getJsonArray("deadLetters");
    Await.until(() -> assertThat(letters.get()).hasSize(1));
    return letters.get().getJsonObject(0);
  }

  private static Client.Reply put(String cache, String key) {
    return client.with("Content-Type: text/plain").send("PUT", Client.entry(cache, key), "text");
  }

  /** Answers with each status in turn, and returns the requests. */
  private static List<Seen> answer(String uri, int... statuses) {
    List<Seen> seen = new CopyOnWriteArrayList<>();
    site.on(
        uri,
        request ->
            request
                .body()
                .onSuccess(
                    body -> {
                      seen.add(
                          new Seen(
                              request.method().name(),
                              request.getHeader("Idempotency-Key"),
                              request.getHeader("Content-Type"),
                              request.getHeader("Authorization"),
                              body.toString()));
                      request.response().setStatusCode(statuses[seen.size() - 1]).end("a body");
                    }));
    return seen;
  }
}
