package io.corral.web;

import static io.vertx.core.Future.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.LoadException;
import io.corral.testing.Catalog;
import io.corral.testing.Client;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class LoaderFailuresTest {
  @Test
  void noDetailOfALoadersFailureReachesItsReaders(Vertx vertx) {
    SmallNode node = new SmallNode(vertx);
    node.corral.cache(
        "account",
        String.class,
        Catalog.options(),
        (key, load) -> failedFuture(new LoadException("FORBIDDEN", "role shop may not read db7")));
    String keys = "{\"keys\": [\"a\"]}";

    assertThat(
            List.of(
                node.client.get(Client.entry("account", "a")),
                node.client.post("/v1/caches/account/get-all", keys),
                node.client.post("/v1/caches/account/warm", keys)))
        .allSatisfy(
            reply ->
                assertThat(reply.problem(502, "LOAD_FAILED"))
                    .isEqualTo("the loader failed; the log of its node has the cause"));
    var accounts = node.corral.cache("account", String.class);
    node.corral.cache(
        "order",
        String.class,
        Catalog.options(),
        new Catalog(),
        writes -> accounts.get("a").mapEmpty());
    assertThat(
            node.client
                .with("Content-Type: text/plain")
                .send("PUT", Client.entry("order", "1"), "x")
                .problem(502, "WRITE_FAILED"))
        .doesNotContain("db7");
    assertThat(node.client.get("/v1/status").body())
        .contains("the loader failed")
        .doesNotContain("db7", "FORBIDDEN", "LoadException");
  }
}
