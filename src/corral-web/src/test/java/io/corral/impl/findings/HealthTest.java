package io.corral.impl.findings;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

  @Test
  void streamThatIsBehindIsAProblemWithTheCauseFromAnyNode() {
    JsonObject late =
        JsonObject.of("s", JsonObject.of("reader", "a", "lagMs", 9000, "maxLagMs", 5000));
    JsonObject timely =
        JsonObject.of("s", JsonObject.of("reader", "a", "lagMs", 900, "maxLagMs", 5000));
    JsonObject own =
        JsonObject.of("changes.s", JsonObject.of("trouble", "refused", "walBytes", 3L << 30));

    assertThat(
            problemsOf(
                node(null, new JsonObject()).put("changes", late),
                node(null, new JsonObject()).put("modules", own)))
        .containsExactly("the change stream s is " + Shown.time(9000) + " behind: refused");
    Health bearable =
        healthOf(node(null, new JsonObject()).put("changes", timely).put("modules", own));
    assertThat(bearable.problems()).isEmpty();
    assertThat(bearable.notes())
        .containsExactly(
            "node a cannot read the change stream s: refused",
            "the slot s holds " + Shown.size(3L << 30) + " of WAL");
  }

  @ParameterizedTest
  @CsvSource({
    "1000, 9000, 0.06, 1, 0",
    "1000, 500, 0.5, 1, 0", // Many fail, though some do not.
    "1000, 500, 0.06, 0, 1",
    "6000, 500, 0.5, 0, 0",
    "6000, 7000, 0.06, 1, 0", // Nothing has been tried since.
    "20000, 40000, 1, 0, 1",
    "31000, 40000, 1, 0, 0"
  })
  void failureStandsUntilAnyNodeShowsThatItIsOver(
      long failed, long succeeded, double share, int problems, int notes) {
    JsonObject failure = JsonObject.of("error", "it answered 503", "ageMs", failed, "share", share);
    Health health =
        healthOf(
            loading("a", JsonObject.of("lastFailure", failure)),
            loading("b", JsonObject.of("lastSuccess", JsonObject.of("ageMs", succeeded))));

    assertThat(health.problems()).hasSize(problems).allMatch(line -> line.contains("answered 503"));
    assertThat(health.notes()).hasSize(notes).allMatch(line -> line.contains("answered 503"));
  }

  @Test
  void overdueLoadsAreAProblemUnlessOthersStillSucceed() {
    JsonObject overdue = JsonObject.of("count", 2, "key", "a\nb", "ageMs", 3000, "usualMs", 100);
    JsonObject waiting = loading("a", JsonObject.of("overdue", overdue));
    JsonObject answered = loading("b", JsonObject.of("lastSuccess", JsonObject.of("ageMs", 10)));

    assertThat(problemsOf(waiting))
        .containsExactly(
            "loads of cache c are hanging: 2 calls on node a have had no answer; the oldest, of key"
                + " \"a\\u000ab\", for 3.0s");
    assertThat(problemsOf(waiting, answered)).isEmpty();
    assertThat(healthOf(waiting, answered).notes()).singleElement().asString().contains("slow");

    overdue.put("usualMs", 2500);
    assertThat(problemsOf(waiting)).as("an origin that is always slow").isEmpty();
    assertThat(healthOf(waiting).notes()).singleElement().asString().contains("are slow");
  }

  @Test
  void silentNodeIsAProblemOnlyInACluster() {
    JsonObject silent = JsonObject.of("node", "b", "error", "No handlers");
    JsonObject alone = node(null, new JsonObject()).put("pubSub", JsonObject.of());

    assertThat(problemsOf(alone, silent)).isEmpty();
    assertThat(healthOf(alone, silent).notes())
        .singleElement()
        .asString()
        .contains("through Redis");
    assertThat(problemsOf(node(null, new JsonObject()), silent))
        .containsExactly("node b did not answer: No handlers");
  }

  @Test
  void nodesThatAreInSyncWithDifferentLogsAreAProblem() {
    JsonObject apart = node(null, new JsonObject()).put("node", "b");
    apart.getJsonObject("log").put("epoch", "02");

    assertThat(problemsOf(node(null, new JsonObject()), apart))
        .containsExactly(
            "the nodes follow different logs: node a reaches 01, and node b reaches 02");
  }

  @Test
  void soIsANodeThatWaitsAtANewLogWhileAnotherGoesOnWithTheOld() {
    JsonObject moved = node(null, new JsonObject()).put("node", "b");
    moved.getJsonObject("log").put("reached", "02");
    moved.getJsonObject("lease").put("trouble", "the log is closed");

    assertThat(problemsOf(node(null, new JsonObject()), moved))
        .singleElement()
        .asString()
        .endsWith("node b reaches 02");
  }

  @Test
  void nodesWithoutALeaseAreNamedWithTheirOwnCause() {
    JsonObject[] nodes =
        Stream.of("a closed for 19s", "b closed for 20s", "c replaced")
            .map(
                line ->
                    node(null, new JsonObject())
                        .put("node", line.substring(0, 1))
                        .put(
                            "lease",
                            JsonObject.of(
                                "held", false, "riding", false, "trouble", line.substring(2))))
            .toArray(JsonObject[]::new);

    assertThat(problemsOf(nodes))
        .containsExactly(
            "nodes a, b have no lease: closed for 19s", "node c has no lease: replaced");
  }

  @Test
  void nodeThatCouldNotRideIsHealthyAndSaysWhy() {
    JsonObject node = node(null, new JsonObject());
    node.getJsonObject("lease").put("noRide", "it is the only node");

    assertThat(problemsOf(node)).isEmpty();
    assertThat(healthOf(node).notes())
        .containsExactly("node a would be cold without Redis: it is the only node");
  }

  @Test
  void refusalsAreNamedByUseBesideANodeThatHasNoBudget() {
    JsonObject memory =
        JsonObject.of(
            "forWork", 16 << 20,
            "byUse", JsonObject.of("writes", 3 << 20, "peers", 0, "novelties", 1),
            "refusing", JsonArray.of("writes", "peers", "novelties"));
    JsonObject refusing = node(null, new JsonObject()).put("node", "b").put("memory", memory);

    Health health = healthOf(node(null, new JsonObject()), refusing);

    assertThat(health.problems())
        .containsExactly(
            "node b is refusing novelties for lack of memory: they hold 1B of the 16.0MB for work in flight",
            "node b is refusing writes for lack of memory: they hold 3.0MB of the 16.0MB for work in flight");
    assertThat(health.notes()).singleElement().asString().contains("answers to other nodes");
  }

  private static JsonObject loading(String name, JsonObject loads) {
    JsonObject caches = JsonObject.of("c", JsonObject.of("mode", "normal", "loads", loads));
    return node(null, new JsonObject()).put("node", name).put("caches", caches);
  }

  private static List<String> problemsOf(JsonObject... nodes) {
    return healthOf(nodes).problems();
  }

  private static Health healthOf(JsonObject... nodes) {
    JsonObject status =
        JsonObject.of("nodes", new JsonArray(List.of(nodes)), "differences", new JsonArray());
    return Health.of(new ClusterStatus(status), 1);
  }

  private static JsonObject node(JsonObject outbox, JsonObject edges) {
    return JsonObject.of(
        "node",
        "a",
        "lease",
        JsonObject.of("held", true, "riding", false),
        "log",
        JsonObject.of("unlogged", 0, "epoch", "01"),
        "invalidations",
        new JsonObject(),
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
