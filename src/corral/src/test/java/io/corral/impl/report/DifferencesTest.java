package io.corral.impl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Catalog;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

class DifferencesTest {
  @Test
  void optionIsComparedOnlyAmongTheNodesWhoseReleaseHasIt() {
    JsonObject before = Catalog.options().toJson();
    before.remove("eventBus");
    JsonObject old = status("old", before);
    JsonObject on = status("on", Catalog.options().toJson());
    JsonObject off = status("off", Catalog.options().setEventBus(false).toJson());

    assertThat(Differences.of(List.of(old, on))).isEmpty();
    assertThat(Differences.of(List.of(old, off))).isEmpty();
    assertThat(Differences.of(List.of(old, on, off)))
        .containsExactly(
            JsonObject.of(
                "option",
                "caches.product.eventBus",
                "values",
                JsonObject.of("on", true, "off", false)));
  }

  private static JsonObject status(String node, JsonObject options) {
    JsonObject caches = JsonObject.of("product", JsonObject.of("options", options));
    return JsonObject.of("node", node, "options", new JsonObject(), "caches", caches);
  }
}
