package io.corral.node.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Verdicts that take a node which is cut off. */
class CopiesViewTest {
  private static final JsonObject SILENT = JsonObject.of("node", "c", "error", "timed out");

  @Test
  void aNodeThatServesACopyFromBeforeAnInvalidationIsNamed() {
    assertThat(verdict(holding("a", 1000, 5000), holding("b", 9000, 60_000), SILENT))
        .contains("The last invalidation has not reached b.")
        .anyMatch(line -> line.matches("c +unknown +timed out"));
  }

  @Test
  void aWrittenValueIsNotBehindItsOwnRecord() {
    assertThat(verdict(holding("a", 5010, 5000), holding("b", 5500, 5490)))
        .noneMatch(line -> line.contains("not reached"));
  }

  @Test
  void nodesThatHaveLostRedisAreNamedInsteadOfBlamingTheWriter() {
    JsonObject unleased = holding("b", 1000, 5000).put("leased", false);
    JsonObject owing = holding("d", 1000, 5000).put("unlogged", 1);

    assertThat(verdict(holding("a", 1000, 5000), unleased, SILENT, owing))
        .contains(
            "An invalidation may be missing from the record: b, c, d did not answer, or cannot reach Redis.")
        .noneMatch(line -> line.contains("nobody invalidated it"));
  }

  @Test
  void theWriterIsSuspectedWhenEveryNodeHasRedis() {
    assertThat(verdict(holding("a", 1000, 5000), holding("b", 1000, 5000)))
        .anyMatch(line -> line.contains("nobody invalidated it"))
        .noneMatch(line -> line.contains("may be missing"));
  }

  @Test
  void nodesWhoseReadsDifferAreNamed() {
    JsonObject hit = JsonObject.of("outcome", "fresh", "words", "gets a fresh copy");
    JsonObject miss = JsonObject.of("outcome", "load", "words", "waits for a load");

    assertThat(
            verdict(
                holding("a", 1, 5000).put("read", hit), holding("b", 1, 5000).put("read", miss)))
        .startsWith("On a, a read gets a fresh copy.", "On b, a read waits for a load.");
  }

  private static List<String> verdict(JsonObject... nodes) {
    JsonObject report =
        JsonObject.of(
            "nodes",
            JsonArray.of((Object[]) nodes),
            "redis",
            JsonArray.of(),
            "queued",
            false,
            "lastInvalidation",
            invalidation(5000));
    return new CopiesView(report).lines();
  }

  private static JsonObject holding(String node, long copyAge, long invalidationAge) {
    JsonObject copy =
        JsonObject.of(
            "state",
            "fresh",
            "ageMs",
            copyAge,
            "remainingMs",
            1,
            "size",
            2,
            "absent",
            false,
            "preview",
            "40",
            "tags",
            JsonArray.of());
    return JsonObject.of(
            "node", node, "copy", copy, "lastInvalidation", invalidation(invalidationAge))
        .put("leased", true)
        .put("unlogged", 0);
  }

  private static JsonObject invalidation(long age) {
    return JsonObject.of("of", "the key", "soft", false, "ageMs", age);
  }
}
