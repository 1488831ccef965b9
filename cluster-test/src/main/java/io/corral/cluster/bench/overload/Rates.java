package io.corral.cluster.bench.overload;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.percent;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.cluster.bench.harness.MarkdownTable;
import org.jspecify.annotations.Nullable;

/** A table of useful rates under overload, and of the times to get over it. */
final class Rates {
  private static final int RECOVERY_SECONDS = 10;

  private final Verdicts verdicts;
  private final MarkdownTable table;

  Rates(String title, Verdicts verdicts) {
    this.verdicts = verdicts;
    table =
        new MarkdownTable(
            title,
            "Peak a second",
            "Its callers",
            "Offered",
            "Times the peak",
            "Cores used",
            "Useful",
            "Of the peak",
            "Goal",
            "Normal after, s",
            "Goal");
  }

  void add(Flow flow, Flow.Turn turn, @Nullable Double recovery) {
    double share = turn.useful() / flow.peak();
    boolean tenfold = turn.offered() >= 0.95 * Flow.OVERLOAD * flow.peak();
    String[] cells = {
      flow.title(),
      whole(flow.peak()),
      whole(flow.callers()),
      whole(turn.offered()),
      decimal(turn.offered() / flow.peak()) + (tenfold ? "" : ", short of " + Flow.OVERLOAD),
      decimal(turn.cores()),
      whole(turn.useful()),
      percent(share),
      verdicts.goal(percent(Flow.GOAL), share >= Flow.GOAL),
      recovery == null ? "" : seconds(recovery),
      recovery == null ? "" : verdicts.goal("" + RECOVERY_SECONDS, recovery <= RECOVERY_SECONDS)
    };
    System.err.println(String.join(" | ", cells));
    table.row(cells);
  }

  void print() {
    table.print();
  }

  private static String seconds(double recovery) {
    int longest = Ordinary.LONGEST_RECOVERY_SECONDS;
    return recovery > longest ? "over " + longest : whole(recovery);
  }
}
