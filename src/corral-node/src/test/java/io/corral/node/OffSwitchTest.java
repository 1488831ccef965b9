package io.corral.node;

import static io.corral.testing.Client.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Client;
import io.corral.testing.Client.Reply;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class OffSwitchTest {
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
              a: {ttl: 1h, loader: {url: "SITE/a/{key}"}}
              b: {ttl: 1h, loader: {url: "SITE/b/{key}"}}
            """);
    client = node.client();
  }

  @AfterEach
  void switchBack() {
    assertThat(put("{\"mode\": \"normal\"}").status()).isEqualTo(204);
  }

  @Test
  void bypassOfOneCacheLeavesTheOthers() {
    assertThat(put("{\"mode\": \"bypass\", \"cache\": \"a\"}").status()).isEqualTo(204);

    assertThat(loadsForTwoReads("a", "one")).isEqualTo(2);
    assertThat(loadsForTwoReads("b", "one")).isOne();
  }

  @Test
  void bypassOfAllCachesLastsUntilNormal() {
    put("{\"mode\": \"bypass\"}");
    assertThat(loadsForTwoReads("b", "during")).isEqualTo(2);
    client.post("/v1/caches/b/warm", "{\"keys\": [\"1\"]}").problem(400, "BAD_REQUEST");

    put("{\"mode\": \"normal\"}");
    assertThat(loadsForTwoReads("b", "after")).isOne();
  }

  @Test
  void statusShowsTheMode() {
    put("{\"mode\": \"no-election\"}");

    JsonObject caches = new JsonObject(client.get("/v1/status").body()).getJsonObject("caches");
    assertThat(caches.getJsonObject("a").getString("mode")).isEqualTo("no-election");
  }

  @Test
  void aMalformedChangeIsRefusedWithItsCause() {
    assertThat(refusalOf("")).contains("{\"mode\"");
    assertThat(refusalOf("{}")).contains("mode");
    assertThat(refusalOf("{\"mode\": \"off\"}")).contains("off", "bypass");
    assertThat(refusalOf("{\"mode\": \"bypass\", \"caches\": [\"a\"]}")).contains("caches");
    assertThat(refusalOf("{\"mode\": \"bypass\", \"cache\": \"\"}")).contains("cache name");
    assertThat(client.post("/v1/mode", "{}").header("Allow")).isEqualTo("PUT");
  }

  private static long loadsForTwoReads(String cache, String key) {
    client.get(entry(cache, key));
    client.get(entry(cache, key));
    return site.requests("/" + cache + "/" + key);
  }

  private static String refusalOf(String body) {
    return put(body).problem(400, "BAD_REQUEST");
  }

  private static Reply put(String body) {
    return client.send("PUT", "/v1/mode", body);
  }
}
