package io.corral.node;

import static io.corral.testing.Client.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class RefreshTest {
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
              patient: {ttl: 1h, staleIfError: 1h, loader: {url: "SITE/{key}"}}
              brief: {ttl: 50ms, staleIfError: 1h, loader: {url: "SITE/{key}"}}
              eager: {ttl: 1h, staleWhileRevalidate: 1h, loadTimeout: 1m, loader: {url: "SITE/{key}"}}
            """);
    client = node.client();
  }

  @Test
  void a304KeepsTheValueAndItsTagsForAnotherLifetime() {
    List<String> conditions = serveWithEtag("kept");
    read("patient", "kept");
    invalidate("kept", true);

    Reply refreshed = read("patient", "kept");

    assertThat(refreshed.body()).isEqualTo("first");
    assertThat(refreshed.header("Content-Type")).isEqualTo("text/html");
    assertThat(refreshed.header("Cache-Status")).isEqualTo("corral; fwd=uri-miss; detail=origin");
    assertThat(read("patient", "kept").header("Cache-Status"))
        .isEqualTo("corral; hit; detail=local");
    // Only the 200 named the tag, so it reaches the value only if the 304 kept it.
    invalidate("kept", true);
    read("patient", "kept");
    assertThat(conditions).containsExactly("none", "\"v1\"", "\"v1\"");
  }

  @Test
  void anExpiredValueIsRefreshedWithItsEtag() {
    List<String> conditions = serveWithEtag("expired");

    Await.until(
        () -> {
          assertThat(read("brief", "expired").body()).isEqualTo("first");
          assertThat(conditions).startsWith("none", "\"v1\"");
        });
  }

  @Test
  void anInvalidatedValueLendsNoEtag() {
    List<String> conditions = serveWithEtag("dropped");
    read("patient", "dropped");

    invalidate("dropped", false);
    read("patient", "dropped");
    client.send("DELETE", entry("patient", "dropped"));
    read("patient", "dropped");

    assertThat(conditions).containsExactly("none", "none", "none");
  }

  @Test
  void a304ThatWasNotAskedForIsAFailure() {
    site.on("/unasked", asked -> asked.response().setStatusCode(304).end());

    assertThat(read("plain", "unasked").problem(502, "LOAD_FAILED")).contains("304");
  }

  @Test
  void staleWhileRevalidateAnswersWhileOneRefreshRuns() {
    serveWithEtag("slow");
    read("eager", "slow");
    CompletableFuture<HttpServerResponse> refresh = site.hold("/slow");
    invalidate("slow", true);

    assertStale(read("eager", "slow"));
    assertStale(read("eager", "slow"));
    refresh.join().end("second");

    Await.until(() -> assertThat(read("eager", "slow").body()).isEqualTo("second"));
    assertThat(read("eager", "slow").header("Cache-Status")).doesNotContain("ttl");
    assertThat(site.requests("/slow")).isEqualTo(2);
  }

  @Test
  void staleIfErrorAnswersUntilTheValueIsInvalidated() {
    serveWithEtag("failing");
    read("patient", "failing");
    site.on("/failing", asked -> asked.response().setStatusCode(500).end());

    invalidate("failing", true);
    assertStale(read("patient", "failing"));

    invalidate("failing", false);
    read("patient", "failing").problem(502, "LOAD_FAILED");
  }

  @Test
  void withoutAStaleWindowASoftInvalidationServesNothingOld() {
    serveWithEtag("windowless");
    read("plain", "windowless");
    site.on("/windowless", asked -> asked.response().setStatusCode(500).end());

    invalidate("windowless", true);

    read("plain", "windowless").problem(502, "LOAD_FAILED");
  }

  /** Serves a page tagged with its key, and returns each request's If-None-Match. */
  private static List<String> serveWithEtag(String key) {
    List<String> conditions = new CopyOnWriteArrayList<>();
    site.on(
        "/" + key,
        asked -> {
          String condition = asked.getHeader("If-None-Match");
          conditions.add(Objects.requireNonNullElse(condition, "none"));
          if (condition != null) {
            asked.response().setStatusCode(304).end();
          } else {
            asked
                .response()
                .putHeader("ETag", "\"v1\"")
                .putHeader("Surrogate-Key", key)
                .putHeader("Content-Type", "text/html")
                .end("first");
          }
        });
    return conditions;
  }

  private static void assertStale(Reply reply) {
    assertThat(reply.body()).isEqualTo("first");
    assertThat(reply.header("Cache-Status")).matches("corral; hit; ttl=-[1-9]\\d*; detail=local");
  }

  private static void invalidate(String tag, boolean soft) {
    String body = JsonObject.of("tags", List.of(tag), "soft", soft).encode();
    assertThat(client.post("/v1/invalidations", body).status()).isEqualTo(204);
  }

  private static Reply read(String cache, String key) {
    return client.get(entry(cache, key));
  }
}
