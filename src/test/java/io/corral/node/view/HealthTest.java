package io.corral.node.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

class HealthTest {
  @Test
  void edgeThatFailsAndOutboxThatIsBehindAreProblemsButOneBlindNodeIsNot() {
    JsonObject blind = JsonObject.of("readable", false);
    JsonObject behind =
        JsonObject.of("readable", true, "backlog", 3, "ageMs", 60_000, "setAside", 0);
    JsonObject failing = JsonObject.of("varnish", JsonObject.of("trouble", "it answered 403"));

    assertThat(problemsOf(node(blind, new JsonObject()), node(behind, failing)))
        .containsExactly(
            "node a cannot purge varnish: it answered 403",
            "the outbox has 3 rows waiting, the oldest for " + Shown.time(60_000));
    assertThat(problemsOf(node(blind, new JsonObject()), node(null, new JsonObject())))
        .containsExactly("no node can read the outbox");
  }

  private static List<String> problemsOf(JsonObject... nodes) {
    JsonObject status =
        JsonObject.of("nodes", new JsonArray(List.of(nodes)), "differences", new JsonArray());
    return Health.of(new ClusterStatus(status), 1).problems();
  }

  private static JsonObject node(JsonObject outbox, JsonObject edges) {
    return JsonObject.of(
        "node",
        "a",
        "lease",
        JsonObject.of("held", true, "riding", false),
        "log",
        JsonObject.of("unlogged", 0),
        "peers",
        new JsonArray(),
        "caches",
        new JsonObject(),
        "edges",
        edges,
        "outbox",
        outbox);
  }
}
