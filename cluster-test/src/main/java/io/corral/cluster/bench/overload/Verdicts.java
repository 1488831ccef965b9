package io.corral.cluster.bench.overload;

import static io.corral.cluster.bench.harness.MarkdownTable.verdict;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** The faults and the missed goals of a run, which goes on after either. Any thread may call it. */
final class Verdicts {
  private static final int MOST_SHOWN = 30;

  private final List<String> faults = new CopyOnWriteArrayList<>();
  private volatile boolean missed;

  /** Something that must not happen on any machine, however slow. */
  void fault(String what) {
    if (faults.size() < MOST_SHOWN) {
      faults.add(what);
      System.err.println("Fault: " + what);
    }
  }

  void faultsOf(String load, CallSummary outcome) {
    outcome.faults().forEach(what -> fault(load + ": " + what));
  }

  /** Notes a goal that depends on speed, and returns its cell of a table. */
  String goal(String words, boolean met) {
    if (!met) {
      missed = true;
    }
    return words + ": " + verdict(met);
  }

  /** Throws if there was a fault, and otherwise says whether all goals were met. */
  boolean conclude() {
    if (!faults.isEmpty()) {
      throw new IllegalStateException(String.join("\n", faults));
    }
    return !missed;
  }
}
