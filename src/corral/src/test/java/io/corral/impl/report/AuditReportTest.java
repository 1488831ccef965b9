package io.corral.impl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

class AuditReportTest {
  @Test
  void nodesThatAuditAreAddedUpAndNoFailureIsRoundedAway() {
    List<JsonObject> nodes =
        List.of(
            node("a", 40_000, 0),
            node("b", 7_999, 1),
            JsonObject.of("node", "silent", "error", "no answer"));

    assertThat(AuditReport.merge(nodes).getJsonObject("c").getString("freshness"))
        .isEqualTo("99.99% of 48,000 checks");
    assertThat(AuditReport.freshness(1, 1)).isEqualTo("100% of 1 check");
    assertThat(Differences.of(nodes)).isEmpty();
  }

  private static JsonObject node(String name, long same, long differs) {
    JsonObject audit =
        JsonObject.of("same", same, "differs", differs, "unsure", 3, "latest", new JsonArray());
    JsonObject options = JsonObject.of("audit", JsonObject.of("perSecond", 1 + differs));
    JsonObject caches = JsonObject.of("c", JsonObject.of("audit", audit, "options", options));
    return JsonObject.of("node", name, "options", new JsonObject(), "caches", caches);
  }
}
