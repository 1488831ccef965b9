package io.corral.impl.findings;

import io.corral.impl.findings.Finding.Level;
import io.vertx.core.json.JsonArray;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The verdict on a cluster's status. The page and the command line show the same one.
 *
 * @param problems what keeps Corral from working as it should
 * @param notes what is worth knowing, but was chosen or holds nothing up
 */
public record Health(List<String> problems, List<String> notes) {
  private static final int SHORT_NAME = 6;

  /** A missing node is forgotten in time, so only the caller can say how many to expect. */
  public static Health of(ClusterStatus status, int expectedNodes) {
    List<Finding> findings = judge(status, expectedNodes, id -> id);
    return new Health(
        findings.stream().filter(one -> one.level() == Level.PROBLEM).map(Finding::line).toList(),
        findings.stream().filter(one -> one.level() != Level.PROBLEM).map(Finding::line).toList());
  }

  /** The status's {@code findings}. They name a node as the page does, by the start of its id. */
  public static JsonArray findingsOf(ClusterStatus status) {
    List<Finding> findings = judge(status, 1, id -> id.substring(0, SHORT_NAME));
    return new JsonArray(findings.stream().map(Finding::toJson).toList());
  }

  public boolean isGood() {
    return problems.isEmpty();
  }

  private static List<Finding> judge(
      ClusterStatus status, int expectedNodes, UnaryOperator<String> naming) {
    Findings found = new Findings(naming);
    int answered = status.nodes().size();
    if (answered < expectedNodes) {
      found.problem("only " + answered + " of " + expectedNodes + " nodes answered", null, "");
    }
    new NodeFindings(status, found).judge();
    new MemoryFindings(status, found).judge();
    new RelayFindings(status, found).judge();
    new StreamFindings(status, found).judge();
    status.caches().forEach(cache -> new CacheFindings(status, cache, found).judge());
    return found.worstFirst();
  }
}
