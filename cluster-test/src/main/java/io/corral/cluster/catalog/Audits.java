package io.corral.cluster.catalog;

import java.util.HashMap;
import java.util.Map;

/** What the nodes' audits find from now on. Every table is mapped, so they must raise no alarm. */
final class Audits {
  private record Counts(double same, double differs) {
    static Counts of(Stack.Node node) {
      return new Counts(
          node.metric("corral_audit_total", "outcome=\"same\""),
          node.metric("corral_audit_total", "outcome=\"differs\""));
    }
  }

  /** The counts so far of the nodes that have not been collected. */
  private final Map<Stack.Node, Counts> before = new HashMap<>();

  private double same;
  private double differs;

  Audits(Stack stack) {
    stack.nodes.forEach(node -> before.put(node, Counts.of(node)));
  }

  /** Call it before a node is killed, since its counts die with it. */
  void collect(Stack.Node node) {
    add(node, before.remove(node));
  }

  void judge(CatalogVerdicts verdicts) {
    before.forEach(this::add);
    before.clear();
    verdicts.judge(
        same > 0 && differs == 0,
        "The audit found %.0f differences in %,.0f checks.",
        differs,
        same + differs);
  }

  private void add(Stack.Node node, Counts first) {
    Counts now = Counts.of(node);
    same += now.same() - first.same();
    differs += now.differs() - first.differs();
  }
}
