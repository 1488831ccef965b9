package io.corral.impl.findings;

import io.corral.impl.findings.Finding.Level;
import io.vertx.core.json.JsonArray;
import java.util.List;
import java.util.function.UnaryOperator;

/** The verdict on a cluster's status. The page and the command line show the same one. */
public final class Health {
  private static final int SHORT_NAME = 6;

  private final List<Finding> findings;

  private Health(ClusterStatus status, int expectedNodes, UnaryOperator<String> naming) {
    Findings found = new Findings(naming);
    int answered = status.nodes().size();
    if (answered < expectedNodes) {
      found.problem("only " + answered + " of " + expectedNodes + " nodes answered", null, "");
    }
    new NodeFindings(status, found).judge();
    new RelayFindings(status, found).judge();
    status.caches().forEach(cache -> new CacheFindings(status, cache, found).judge());
    this.findings = found.worstFirst();
  }

  /** A missing node is forgotten in time, so only the caller can say how many to expect. */
  public static Health of(ClusterStatus status, int expectedNodes) {
    return new Health(status, expectedNodes, id -> id);
  }

  /** The status's {@code findings}. They name a node as the page does, by the start of its id. */
  public static JsonArray findingsOf(ClusterStatus status) {
    Health health = new Health(status, 1, id -> id.substring(0, SHORT_NAME));
    return new JsonArray(health.findings.stream().map(Finding::toJson).toList());
  }

  public boolean isGood() {
    return problems().isEmpty();
  }

  /** What keeps Corral from working as it should. */
  public List<String> problems() {
    return linesOf(/* problems= */ true);
  }

  /** What is worth knowing, but was chosen or holds nothing up. */
  public List<String> notes() {
    return linesOf(/* problems= */ false);
  }

  private List<String> linesOf(boolean problems) {
    return findings.stream()
        .filter(finding -> (finding.level() == Level.PROBLEM) == problems)
        .map(Finding::line)
        .toList();
  }
}
