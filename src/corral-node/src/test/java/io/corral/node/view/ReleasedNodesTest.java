package io.corral.node.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.impl.findings.ClusterStatus;
import io.corral.impl.findings.Health;
import io.corral.impl.metrics.HotKey;
import io.corral.impl.report.TopReport;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Answers that were recorded from the first release, which lack every later field. */
class ReleasedNodesTest {
  @Test
  void statusSaysWhatSuchANodeCannotReport() throws IOException {
    JsonObject json =
        JsonObject.of("nodes", JsonArray.of(recorded("status")), "differences", JsonArray.of());
    ClusterStatus status = new ClusterStatus(json);

    assertThat(StatusView.of(status, Health.of(status, 1)))
        .startsWith("Healthy: 1 node.")
        .anyMatch(line -> line.matches("Note: node \\w+ runs an earlier version of Corral"));
  }

  @Test
  void hotKeysAddUpAndSayWhoseLoadsAreLeftOut() throws IOException {
    JsonObject earlier = JsonObject.of("node", "a", "keys", recorded("top").getValue("byReads"));
    JsonObject later = TopReport.of(List.of(new HotKey("lamp", 1, 1, 4, 3, 12))).put("node", "b");

    JsonObject top = TopReport.merge("price", List.of(earlier, later));
    assertThat(top.getJsonArray("byLoads").getJsonObject(0).getMap())
        .containsEntry("reads", 4L)
        .containsEntry("loads", 4L);
    assertThat(top.getJsonArray("nodesWithoutLoads")).containsExactly("a");
  }

  @Test
  void inspectDoesNotGuessWhatAReadOfAStaleCopyWouldDo() throws IOException {
    assertThat(new CopiesView(recorded("copies")).lines())
        .startsWith("A read cannot be foretold, since the node runs an earlier version.");
  }

  private static JsonObject recorded(String name) throws IOException {
    try (InputStream in =
        ReleasedNodesTest.class.getResourceAsStream("released-" + name + ".json")) {
      return Buffer.buffer(in.readAllBytes()).toJsonObject();
    }
  }
}
