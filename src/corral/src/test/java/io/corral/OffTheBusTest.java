package io.corral;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Bus;
import io.corral.testing.Catalog;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.eventbus.ReplyFailure;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cache with {@code eventBus: false}. */
class OffTheBusTest {
  @RegisterExtension final TestCluster cluster = new TestCluster();

  @Test
  void failureOfAPageThatReadsItDoesNotNameItsKey() {
    Corral node = cluster.start(0);
    CorralCache<String> sessions =
        node.cache(
            "session",
            String.class,
            Catalog.options().setEventBus(false),
            (key, load) -> Future.failedFuture("down"));
    CorralCache<String> pages =
        node.cache("page", String.class, Catalog.options(), (key, load) -> sessions.get("secret"));

    assertThat(Await.failure(pages.get("a")))
        .hasMessage("cache session could not load a key: down");
  }

  @Test
  void noNodeShowsOrChangesItForTheBusAndJavaStillDoes() {
    // With an address for each, a request reaches the node that it is meant for.
    Corral owner = cluster.start(0, cluster.options().setAddress("owner"));
    Corral other = cluster.start(1, cluster.options().setAddress("other"));
    Catalog origin = new Catalog(load -> load.tag("user:7")).put("secret-key", "secret-value");
    CorralCache<String> hidden = origin.on(owner, Catalog.options().setEventBus(false));
    owner.cache("menu", String.class, Catalog.options(), new Catalog());
    Await.until(
        () ->
            assertThat(Status.of(other).getJsonArray("peers"))
                .singleElement()
                .matches(peer -> ((JsonObject) peer).getBoolean("reached")));
    result(hidden.get("secret-key"));

    assertThat(
            Bus.refusal(Bus.request(TestCluster.vertx(0), "owner.product", "get", null))
                .failureType())
        .isEqualTo(ReplyFailure.NO_HANDLERS);
    for (int node = 0; node < 2; node++) {
      assertThat(Bus.refusal(ask(node, "inspect", "{'cache': 'product', 'key': 'secret-key'}")))
          .hasMessageStartingWith("UNKNOWN_CACHE");
      assertThat(Bus.refusal(ask(node, "top", "{'cache': 'product'}")))
          .hasMessageStartingWith("UNKNOWN_CACHE");
      assertThat(result(ask(node, "status", "{}")).encode())
          .contains("menu")
          .doesNotContain("product", "eventBus");
      for (Future<JsonObject> change :
          List.of(
              ask(node, "invalidate", "{'keys': {'menu': ['a'], 'product': ['secret-key']}}"),
              ask(node, "invalidate", "{'caches': ['product']}"),
              ask(node, "setMode", "{'mode': 'bypass', 'cache': 'product'}"),
              ask(node, "setMode", "{'mode': 'bypass'}"))) {
        assertThat(Bus.refusal(change))
            .hasMessageStartingWith("BAD_REQUEST: cache product has eventBus: false");
      }
      result(ask(node, "invalidate", "{'caches': ['menu']}"));
      result(ask(node, "setMode", "{'mode': 'normal', 'cache': 'menu'}"));
      result(ask(node, "top", "{'cache': 'menu'}"));
    }
    assertThat(result(other.inspect("product", "secret-key")).encode()).contains("secret-value");
    assertThat(result(other.top("product")).encode()).contains("secret-key");
    assertThat(Status.cache(owner).getJsonObject("options").getBoolean("eventBus")).isFalse();

    origin.put("secret-key", "new");
    assertThat(result(hidden.get("secret-key"))).isEqualTo("secret-value");
    result(ask(1, "invalidate", "{'tags': ['user:7']}"));
    assertThat(result(hidden.get("secret-key"))).isEqualTo("new");
  }

  private static Future<JsonObject> ask(int node, String action, String body) {
    return Bus.request(
        TestCluster.vertx(node),
        node == 0 ? "owner" : "other",
        action,
        new JsonObject(body.replace('\'', '"')));
  }
}
