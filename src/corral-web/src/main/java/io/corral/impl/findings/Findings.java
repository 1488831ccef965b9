package io.corral.impl.findings;

import static io.corral.impl.findings.Replies.ageOf;
import static java.util.stream.Collectors.joining;

import io.corral.impl.config.Text;
import io.corral.impl.findings.Finding.Level;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers findings, and words what they have in common. */
final class Findings {
  /** Failures that are mixed with successes are over once there has been none for so long. */
  private static final long QUIET_MILLIS = 5_000;

  /** If nothing has been tried since, a failure is a problem for so long, and then a warning. */
  private static final long UNTRIED_MILLIS = 10_000;

  private static final long FORGOTTEN_MILLIS = 30_000;

  /** Above this share, failures are a problem although other calls succeed. */
  private static final double BEARABLE = 0.1;

  /** A success shows for so long that the origin answers. No call is overdue sooner. */
  private static final long ANSWERING_MILLIS = 2_000;

  private final List<Finding> found = new ArrayList<>();
  private final UnaryOperator<String> naming;

  /** With what turns a node's id into its name. */
  Findings(UnaryOperator<String> naming) {
    this.naming = naming;
  }

  List<Finding> worstFirst() {
    return found.stream().sorted(Comparator.comparing(Finding::level)).toList();
  }

  void add(Finding finding) {
    found.add(finding);
  }

  void problem(String summary, @Nullable String cause, String advice) {
    add(new Finding(Level.PROBLEM, summary, cause, advice, null));
  }

  void warning(String summary, @Nullable String cause, String advice) {
    add(new Finding(Level.WARNING, summary, cause, advice, null));
  }

  void note(String summary, @Nullable String cause, String advice) {
    add(new Finding(Level.INFO, summary, cause, advice, null));
  }

  /** Such as "node a" and "nodes a, b". */
  String nameOf(List<JsonObject> nodes) {
    return nodes.stream()
        .map(node -> naming.apply(node.getString("node")))
        .sorted()
        .collect(joining(", ", nodes.size() == 1 ? "node " : "nodes ", ""));
  }

  /** The same, with the verb that suits their number. */
  String nameOf(List<JsonObject> nodes, String ofOne, String ofMany) {
    return nameOf(nodes) + " " + (nodes.size() == 1 ? ofOne : ofMany);
  }

  String nameOf(String node) {
    return naming.apply(node);
  }

  /**
   * Judges one kind of call over the cluster: the node that saw the last failure need not be the
   * one that sees the recovery.
   *
   * @param calls such as "loads of cache product"
   * @param nodes whose {@code field} says how they are going, unless they are too old to have it
   */
  void judgeCalls(String calls, List<JsonObject> nodes, String field, String advice) {
    long successAge =
        withPart(nodes, field, "lastSuccess")
            .mapToLong(Replies::ageOf)
            .min()
            .orElse(Long.MAX_VALUE);
    withPart(nodes, field, "lastFailure")
        .min(Comparator.comparingLong(Replies::ageOf))
        .ifPresent(last -> judgeFailure(calls, last, successAge, advice));
    List<JsonObject> overdue = withPart(nodes, field, "overdue").toList();
    if (!overdue.isEmpty()) {
      judgeOverdue(calls, overdue, successAge);
    }
    List<JsonObject> heldUp = withPart(nodes, field, "heldUp").toList();
    if (!heldUp.isEmpty()) {
      warning(
          calls + " are queueing",
          describe(heldUp, "not begun"),
          "More are asked for than maxConcurrentLoads and the origin's speed allow.");
    }
  }

  private void judgeFailure(String calls, JsonObject last, long successAge, String advice) {
    long age = ageOf(last);
    boolean untried = successAge >= age;
    if (age >= (untried ? FORGOTTEN_MILLIS : QUIET_MILLIS)) {
      return;
    }
    String cause =
        "%s (%s ago, on %s)"
            .formatted(last.getString("error"), Shown.time(age), nameOf(List.of(last)));
    if (untried && age >= UNTRIED_MILLIS) {
      warning(calls + " have failed", cause, "None has ended since.");
    } else if (untried || last.getDouble("share") > BEARABLE) {
      problem(calls + " are failing", cause, advice);
    } else {
      warning("some " + calls + " are failing", cause, "Others succeed.");
    }
  }

  private void judgeOverdue(String calls, List<JsonObject> overdue, long successAge) {
    String cause = describe(overdue, "had no answer");
    if (successAge < ANSWERING_MILLIS) {
      warning("some " + calls + " are slow", cause, "Others succeed.");
    } else if (overdue.stream().allMatch(part -> ageOf(part) < 2 * part.getLong("usualMs"))) {
      warning(calls + " are slow", cause, "They usually take about as long.");
    } else {
      problem(calls + " are hanging", cause, "The origin is slow or does not answer.");
    }
  }

  private String describe(List<JsonObject> overdue, String state) {
    JsonObject oldest = Collections.max(overdue, Comparator.comparingLong(Replies::ageOf));
    long count = overdue.stream().mapToLong(part -> part.getLong("count")).sum();
    return "%s on %s %s %s; the oldest, of key %s, for %s"
        .formatted(
            Shown.count(count, "call"),
            nameOf(overdue),
            count == 1 ? "has" : "have",
            state,
            Text.quote(oldest.getString("key")),
            Shown.time(ageOf(oldest)));
  }

  static @Nullable String firstTrouble(Stream<JsonObject> parts) {
    return parts
        .map(part -> part.getString("trouble"))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private static Stream<JsonObject> withPart(List<JsonObject> nodes, String field, String name) {
    return nodes.stream()
        .map(
            node -> {
              JsonObject part = node.getJsonObject(field, new JsonObject()).getJsonObject(name);
              return part == null ? null : part.copy().put("node", node.getString("node"));
            })
        .filter(Objects::nonNull);
  }
}
