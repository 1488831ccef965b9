package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class AccessTest {
  private static TestNode open;
  private static TestNode locked;

  @BeforeAll
  static void start() {
    open = TestNode.start("http: {port: 0, hosts: [cache.example]}");
    locked = TestNode.start("http: {port: 0, token: hunter2, readToken: reader}");
  }

  @AfterAll
  static void stop() {
    open.close();
    locked.close();
  }

  @Test
  void everythingButTheProbesAndThePageNeedsTheToken() {
    for (String path :
        List.of(
            "/v1/status",
            "/metrics",
            "/v1/caches/a/entries/b",
            "/page/../metrics",
            "/health/../metrics")) {
      Reply reply = locked.client().get(path);
      assertThat(reply.problem(401, "UNAUTHORIZED")).contains("missing");
      assertThat(reply.header("WWW-Authenticate")).startsWith("Bearer");
    }
    for (String path : List.of("/v1/invalidations", "/v1/caches/a/get-all", "/v1/caches/a/warm")) {
      locked.client().post(path, "{}").problem(401, "UNAUTHORIZED");
    }
    locked.client().send("PUT", "/v1/mode", "{}").problem(401, "UNAUTHORIZED");
    assertThat(locked.client().get("/health/live").status()).isEqualTo(200);
    assertThat(locked.client().get("/health/ready").status()).isEqualTo(200);
  }

  @Test
  void onlyTheExactTokenWillDo() {
    for (String wrong : List.of("Bearer hunter", "Bearer hunter22", "Bearer", "Basic hunter2")) {
      Reply reply = locked.client().with("Authorization: " + wrong).get("/v1/status");
      assertThat(reply.problem(401, "UNAUTHORIZED")).contains("wrong").doesNotContain("hunter");
    }
    assertThat(statusFor(locked.client().with("Authorization: bearer hunter2"))).isEqualTo(200);
  }

  @Test
  void withTheTokenAnyHostIsServed() {
    Client client = locked.client().with("Authorization: Bearer hunter2");

    assertThat(statusFor(client.with("Host: other.example"))).isEqualTo(200);
  }

  @Test
  void withoutATokenLoopbackAndListedHostsAreServedOnAnyPort() {
    for (String host : List.of("LocalHost", "127.0.0.2:1", "[::1]:99", "Cache.Example:443")) {
      assertThat(statusFor(open.client().with("Host: " + host))).as(host).isEqualTo(200);
    }
  }

  @Test
  void withoutATokenOtherHostsAreRefused() {
    for (String host :
        List.of(
            "other.example",
            "127.0.0.1.example",
            "localhost.example",
            "0.0.0.0",
            "[::ffff:7f00:1]")) {
      assertThat(open.client().with("Host: " + host).get("/v1/status").problem(403, "FORBIDDEN"))
          .contains(host, "http.hosts");
    }
  }

  @Test
  void anotherSitesPageCannotInvalidate() {
    for (String origin : List.of("https://other.example", "http://127.0.0.1:1", "null")) {
      Client page = open.client().with("Origin: " + origin).with("Content-Type: text/plain");
      page.post("/v1/invalidations", "{}").problem(403, "FORBIDDEN");
    }
    Client own = open.client().with("Origin: " + open.node().url());
    assertThat(own.post("/v1/invalidations", "{}").status()).isEqualTo(204);
  }

  @Test
  void theReadTokenReads() {
    Client reader = locked.client().with("Authorization: Bearer reader");

    assertThat(statusFor(reader)).isEqualTo(200);
    assertThat(reader.get("/metrics").status()).isEqualTo(200);
    assertThat(reader.send("HEAD", "/v1/status").status()).isEqualTo(200);
    reader.get(Client.entry("a", "b")).problem(404, "UNKNOWN_CACHE");
    reader.post("/v1/caches/a/get-all", "{}").problem(404, "UNKNOWN_CACHE");
  }

  @Test
  void theReadTokenChangesNothing() {
    Client reader = locked.client().with("Authorization: Bearer reader");
    for (String request :
        List.of(
            "DELETE /v1/caches/a/entries/b",
            "PUT /v1/caches/a/entries/get-all",
            "POST /v1/caches/a/warm",
            "POST /v1/caches/a/warm?/get-all",
            "POST /v1/caches/a/dead-letters",
            "POST /v1/caches/a/dead-letters/get-all",
            "POST /v1/caches/a/dead-letters/../get-all",
            "DELETE /v1/caches/a/dead-letters",
            "POST /v1/invalidations",
            "PUT /v1/mode")) {
      String[] words = request.split(" ", 2);
      assertThat(reader.send(words[0], words[1]).problem(403, "FORBIDDEN")).contains("readToken");
    }
    Client writer = locked.client().with("Authorization: Bearer hunter2");
    assertThat(writer.post("/v1/invalidations", "{}").status()).isEqualTo(204);
  }

  @Test
  void anotherSitesImageOrLinkCannotStartALoad() {
    for (String sign :
        List.of(
            "Sec-Fetch-Site: cross-site",
            "Sec-Fetch-Site: same-site",
            "Sec-Purpose: prefetch",
            "Referer: https://other.example/",
            "Referer: " + open.node().url() + "0/")) {
      Client page = open.client().with(sign).with("Sec-Fetch-Dest: document");
      assertThat(page.get(Client.entry("a", "b")).problem(403, "FORBIDDEN"))
          .startsWith(sign.substring(0, sign.indexOf(':')));
    }
  }

  @Test
  void theNodesOwnPageAndTheAddressBarAreServed() {
    Client page = open.client().with("Referer: " + open.node().url() + "/?a=http://b/");

    assertThat(statusFor(page.with("Sec-Fetch-Site: same-origin"))).isEqualTo(200);
    assertThat(statusFor(open.client().with("Sec-Fetch-Site: none"))).isEqualTo(200);
  }

  @Test
  void anotherSiteMayLinkToTheStatusPageButFrameNothing() {
    Client other = open.client().with("Sec-Fetch-Site: cross-site");

    assertThat(other.with("Sec-Fetch-Dest: document").get("/").status())
        .isEqualTo(open.client().get("/").status());
    other.with("Sec-Fetch-Dest: iframe").get("/").problem(403, "FORBIDDEN");
    assertThat(open.client().get("/").header("X-Frame-Options")).isEqualTo("DENY");
  }

  private static int statusFor(Client client) {
    return client.get("/v1/status").status();
  }
}
