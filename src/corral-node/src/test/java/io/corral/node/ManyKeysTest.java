package io.corral.node;

import static io.corral.testing.Client.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class ManyKeysTest {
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
              page: {ttl: 1h, loadTimeout: 1m, loader: {url: "SITE/{key}"}}
            """);
    client = node.client();
  }

  @Test
  void getAllKeepsTheCallersOrderAndLeavesOutTheAbsent() {
    serve("json", "application/json", "{\"price\": 40}");
    serve("text", "text/plain", "café");
    serve("bytes", "image/png", "abc");
    site.on("/gone", asked -> asked.response().setStatusCode(404).end());

    Reply reply = post("get-all", List.of("text", "gone", "json", "bytes", "text"));

    assertThat(reply.header("Content-Type")).isEqualTo("application/json");
    assertThat(reply.header("Cache-Control")).isEqualTo("private, no-store");
    assertThat(reply.body())
        .isEqualTo("{\"values\":{\"text\":\"café\",\"json\":{\"price\":40},\"bytes\":\"YWJj\"}}");
    assertThat(site.requests("/text")).isOne();
  }

  @Test
  void getAllKeepsEveryDigitAndReadsXmlInItsOwnEncoding() {
    String xml = "<?xml version='1.0' encoding='ISO-8859-1'?><a>é</a>";
    String numbers = "[12345678901234567.89,19.90,-0.0,123456789012345678901234567890]";
    serve("numbers", "application/json", numbers);
    site.on(
        "/xml",
        asked -> asked.response().putHeader("Content-Type", "text/xml").end(xml, "ISO-8859-1"));

    assertThat(post("get-all", List.of("xml", "numbers")).body())
        .isEqualTo("{\"values\":{\"xml\":\"" + xml + "\",\"numbers\":" + numbers + "}}");
  }

  @Test
  void getAllFailsIfAnyLoadDoes() {
    site.on("/broken", asked -> asked.response().setStatusCode(500).end());

    post("get-all", List.of("sound", "broken")).problem(502, "LOAD_FAILED");
  }

  @Test
  void aValueThatIsNotWhatItsTypeSaysIsNamed() {
    serve("torn", "application/json", "{");
    serve("alien", "text/plain; charset=nonesuch", "a");

    for (String key : List.of("torn", "alien")) {
      assertThat(post("get-all", List.of("sound", key)).problem(502, "LOAD_FAILED")).contains(key);
    }
  }

  @Test
  void warmedKeysAreHitsAndAreNotLoadedAgain() {
    assertThat(post("warm", List.of("w1", "w2")).status()).isEqualTo(204);
    assertThat(post("warm", List.of("w1")).status()).isEqualTo(204);

    assertThat(client.get(entry("page", "w2")).header("Cache-Status")).contains("hit");
    assertThat(site.requests("/w1")).isOne();
  }

  @Test
  void warmCountsTheLoadsThatFailed() {
    site.on("/bad", asked -> asked.response().setStatusCode(500).end());

    assertThat(post("warm", List.of("bad", "good")).problem(502, "LOAD_FAILED"))
        .contains("1 of 2 keys");
    assertThat(site.requests("/good")).isOne();
  }

  @Test
  void aMalformedRequestIsRefusedWithItsCause() {
    for (String action : List.of("get-all", "warm")) {
      String path = "/v1/caches/page/" + action;
      assertThat(client.post(path, "[]").problem(400, "BAD_REQUEST")).contains("{\"keys\"");
      assertThat(client.post(path, "{}").problem(400, "BAD_REQUEST")).contains("keys");
      assertThat(post(action, List.of(42)).problem(400, "BAD_REQUEST")).contains("keys[0]");
      assertThat(post(action, List.of("")).problem(400, "BAD_REQUEST")).contains("empty");
      client.post("/v1/caches/pages/" + action, "{}").problem(404, "UNKNOWN_CACHE");
      client.post("/v1/caches/%zz/" + action, "{}").problem(400, "BAD_REQUEST");
      client.with("Origin: http://other.example").post(path, "{}").problem(403, "FORBIDDEN");
      assertThat(client.get(path).header("Allow")).isEqualTo("POST");
    }
  }

  @Test
  void tooManyKeysAreRefused() {
    post("get-all", numbers(10_001)).problem(413, "TOO_LARGE");
    post("warm", numbers(100_001)).problem(413, "TOO_LARGE");
  }

  private static List<String> numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toList();
  }

  private static void serve(String key, String type, String body) {
    site.on("/" + key, asked -> asked.response().putHeader("Content-Type", type).end(body));
  }

  private static Reply post(String action, List<?> keys) {
    return client.post("/v1/caches/page/" + action, JsonObject.of("keys", keys).encode());
  }
}
