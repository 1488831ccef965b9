package io.corral.node;

import static io.corral.testing.Client.encode;
import static io.corral.testing.Client.entry;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.corral.testing.Ports;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class UrlLoaderTest {
  private static Site site;
  @AutoClose private static TestNode node;

  @BeforeAll
  static void start(Vertx vertx) {
    site = new Site(vertx);
    node =
        TestNode.start(
            site,
            """
            http: {port: 0}
            caches:
              page:
                ttl: 1h
                negativeTtl: 1h
                loadTimeout: 1m
                loader: {url: "SITE/{key}", headers: {Authorization: Bearer hunter2, Host: shop.example}}
              narrow: {ttl: 1h, loadTimeout: 1m, maxConcurrentLoads: 2, loader: {url: "SITE/{key}"}}
              hasty: {ttl: 1h, loadTimeout: 1s, loader: {url: "SITE/{key}"}}
              written: {ttl: 1h, loader: {url: "SITE/{key}"}, writer: {url: "SITE/written?k={key}"}}
              pathless: {ttl: 1h, loader: {url: "SITE?k={key}"}}
              down: {ttl: 1h, loader: {url: "http://127.0.0.1:CLOSED/{key}?token=hunter2"}}
            """
                .replace("CLOSED", "" + Ports.free()));
  }

  @Test
  void aValueKeepsItsContentType() {
    String type = "application/ld+json; charset=utf-8";
    site.on("/typed", asked -> asked.response().putHeader("Content-Type", type).end("{ }"));
    read("typed");

    assertThat(read("typed").header("Content-Type")).isEqualTo(type);
    assertThat(read("typed").body()).isEqualTo("{ }");
    assertThat(read("untyped").header("Content-Type")).isEqualTo("application/octet-stream");
    assertThat(site.requests("/typed")).isEqualTo(1);
  }

  @Test
  void anEmptyBodyIsAValue() {
    site.on("/empty", asked -> asked.response().end());

    assertThat(read("empty").status()).isEqualTo(200);
  }

  @Test
  void a404IsAbsentAndRemembered() {
    site.on("/gone", asked -> asked.response().setStatusCode(404).end("no"));

    Reply first = read("gone");
    Reply second = read("gone");

    second.problem(404, "ABSENT");
    assertThat(first.header("Cache-Status")).isEqualTo("corral; fwd=uri-miss; detail=origin");
    assertThat(second.header("Cache-Status")).isEqualTo("corral; hit; detail=local");
  }

  @Test
  void anyOtherStatusFailsAndIsNeitherFollowedNorRemembered() {
    for (int status : List.of(204, 206, 301, 302, 304, 401, 500)) {
      site.on(
          "/" + status,
          asked -> asked.response().setStatusCode(status).putHeader("Location", "/moved").end());

      assertThat(read("" + status).problem(502, "LOAD_FAILED")).endsWith("answered " + status);
      read("" + status);

      assertThat(site.requests("/" + status)).isEqualTo(2);
    }
    assertThat(site.requests("/moved")).isZero();
  }

  @Test
  void aFailedLoadDoesNotHarmTheNextOnItsConnection() throws IOException {
    Client client = node.client();
    List<Socket> reads = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      int status = i % 2 == 0 ? 200 : 500;
      site.on("/mixed" + i, asked -> asked.response().setStatusCode(status).end("body"));
      reads.add(client.open(client.head("GET", entry("narrow", "mixed" + i))));
    }

    for (int i = 0; i < 100; i++) {
      try (Socket read = reads.get(i)) {
        assertThat(Client.read(read).status()).isEqualTo(i % 2 == 0 ? 200 : 502);
      }
    }
  }

  @Test
  void anOriginThatIsDownFailsWithoutShowingItsUrl() {
    assertThat(node.client().get(entry("down", "1")).problem(502, "LOAD_FAILED"))
        .contains("refused")
        .doesNotContain("hunter2");
  }

  @Test
  void surrogateKeysAreTags() {
    List<String> headers = List.of("a  b", new String("café".getBytes(UTF_8), ISO_8859_1));
    site.on("/tagged", asked -> asked.response().putHeader("Surrogate-Key", headers).end());
    read("tagged");

    for (String tag : List.of("a", "b", "café", "unrelated")) {
      node.client().post("/v1/invalidations", "{\"tags\": [\"" + tag + "\"]}");
      read("tagged");
    }

    assertThat(site.requests("/tagged")).isEqualTo(4);
  }

  @Test
  void aTagThatCouldNeverBeInvalidatedFailsTheLoad() {
    site.on("/long", asked -> asked.response().putHeader("Surrogate-Key", "t".repeat(257)).end());

    assertThat(read("long").problem(502, "LOAD_FAILED")).contains("Surrogate-Key", "256 bytes");
  }

  @Test
  void theOriginGetsTheLoadersHeadersAndNoneOfTheCallers() {
    site.on("/headers", asked -> asked.response().end(asked.headers().toString()));

    assertThat(node.client().with("Cookie: mine").get(entry("page", "headers")).body())
        .contains("Bearer hunter2", "shop.example")
        .doesNotContain("mine");
  }

  @Test
  void anAnswerThatComesAfterTheTimeoutIsStored() {
    node.client().get(entry("hasty", "connected"));
    Promise<Void> late = Promise.promise();
    site.on("/late", asked -> late.future().onSuccess(now -> asked.response().end("at last")));
    node.client().get(entry("hasty", "late")).problem(504, "LOAD_TIMEOUT");
    site.on("/late", asked -> {});

    late.complete();

    assertThat(node.client().get(entry("hasty", "late")).body()).isEqualTo("at last");
  }

  @Test
  void aLoadThatNeverEndsIsAborted() {
    node.client().get(entry("hasty", "connected"));
    Promise<Void> aborted = Promise.promise();
    site.on(
        "/endless",
        asked -> asked.response().closeHandler(aborted::tryComplete).setChunked(true).write("a"));

    node.client().get(entry("hasty", "endless")).problem(504, "LOAD_TIMEOUT");

    Await.result(aborted.future());
  }

  @Test
  void aKeyChangesNothingElseInTheUrl() {
    assertThat(read("../a?b=c#d").body()).isEqualTo("/..%2Fa%3Fb%3Dc%23d");
    assertThat(read("a b+c%20\r\n").body()).isEqualTo("/a%20b%2Bc%2520%0D%0A");
    assertThat(read("{key}$1\\😀").body()).isEqualTo("/%7Bkey%7D%241%5C%F0%9F%98%80");
    assertThat(read("..").problem(400, "BAD_REQUEST")).contains("another path");
  }

  @Test
  void aKeyThatTheUrlRefusesCountsAsNoFailure() {
    List<String> before = failureCounts();

    read("..").problem(400, "BAD_REQUEST");

    assertThat(failureCounts()).isNotEmpty().isEqualTo(before);
  }

  @Test
  void warmingGoesOnPastAKeyThatTheUrlRefuses() {
    Reply reply =
        node.client().post("/v1/caches/page/warm", "{\"keys\": [\"before\", \"..\", \"after\"]}");

    assertThat(reply.problem(400, "BAD_REQUEST")).contains("1 of 3", "another path");
    assertThat(site.requests("/before")).isEqualTo(1);
    assertThat(site.requests("/after")).isEqualTo(1);
  }

  @Test
  void aKeyThatTheUrlRefusesIsServedOnceItHasBeenWritten() {
    String entry = entry("written", encode(".."));
    node.client().get(entry).problem(400, "BAD_REQUEST");

    assertThat(node.client().send("PUT", entry, "given").status()).isEqualTo(204);

    assertThat(node.client().get(entry).body()).isEqualTo("given");
  }

  private static List<String> failureCounts() {
    return node.client()
        .get("/metrics")
        .body()
        .lines()
        .filter(line -> line.matches("corral_(failed_gets|loads|loaded_keys)_total.*"))
        .toList();
  }

  @Test
  void aUrlWithNoPathAsksForTheRoot() {
    assertThat(node.client().get(entry("pathless", "1")).body()).isEqualTo("/?k=1");
  }

  private static Reply read(String key) {
    return node.client().get(entry("page", encode(key)));
  }
}
