package io.corral.spi;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class RunningNodeTest {
  @Test
  void moduleShowsItsStateInTheStatusAndCannotBreakIt(Vertx vertx) {
    Corral corral = result(Corral.create(vertx, new CorralOptions()));
    RunningNode node = RunningNode.of(corral);
    node.showInStatus("idle", () -> null);
    assertThat(result(corral.status()).getMap())
        .containsEntry("outbox", null)
        .doesNotContainKey("modules");

    node.showInStatus("queue", () -> JsonObject.of("behind", 3));
    node.showInStatus(
        "caches",
        () -> {
          throw new IllegalStateException("it is closed");
        });

    JsonObject status = result(corral.status());
    assertThat(status.getJsonObject("modules").encode())
        .isEqualTo("{\"caches\":{\"error\":\"it is closed\"},\"queue\":{\"behind\":3}}");
    assertThat(status.getJsonObject("caches")).isEmpty();
  }
}
