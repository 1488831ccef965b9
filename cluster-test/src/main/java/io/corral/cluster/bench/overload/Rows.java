package io.corral.cluster.bench.overload;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.verdict;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.cluster.bench.harness.MarkdownTable;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Plays the rows one after another. */
final class Rows {
  private static final Duration FIRST_READING = Duration.ofMillis(300);
  private static final Duration BETWEEN_READINGS = Duration.ofSeconds(2);

  private Rows() {}

  /** A quick run makes no collections, so its heap includes garbage. */
  static void run(Rig rig, List<Row> rows, boolean quick, Verdicts verdicts) {
    MarkdownTable table =
        new MarkdownTable(
            "Load",
            "Calls",
            "Answers",
            "Found in",
            "Errors",
            "Loads",
            "Seconds",
            quick ? "Heap, MB" : "Live heap, MB",
            "Direct, MB",
            "Required");
    for (Row row : rows) {
      List<String> cells = play(rig, row, quick, verdicts);
      System.err.println(row.title() + ": " + String.join(" | ", cells));
      table.row(row.title(), cells);
    }
    table.print();
    System.out.println("Memory is the most that was seen, in the node / in the application.\n");
  }

  private static List<String> play(Rig rig, Row row, boolean quick, Verdicts verdicts) {
    long start = System.nanoTime();
    AtomicLong took = new AtomicLong();
    Future<CallSummary> played =
        Orders.onAThread(() -> rig.play(row)).andThen(ended -> took.set(System.nanoTime() - start));
    Memory memory = new Memory(rig, !quick);
    for (Duration pause = FIRST_READING; !played.isComplete(); pause = BETWEEN_READINGS) {
      long due = System.nanoTime() + pause.toNanos();
      CallCount.await(() -> played.isComplete() || System.nanoTime() - due > 0);
      memory.read();
    }
    CallSummary outcome = played.await();
    verdicts.faultsOf(row.title(), outcome);
    boolean met = row.need().isMetBy(outcome);
    if (!met) {
      verdicts.fault(row.title() + " needs " + row.need().words + ", but got " + outcome);
    }
    return List.of(
        whole((double) outcome.calls()),
        whole((double) outcome.answers()),
        CallSummary.describe(outcome.sources()),
        CallSummary.describe(outcome.errors()),
        whole((double) outcome.loads()),
        decimal(took.get() / 1e9),
        memory.most(Gauge.Reading::heap),
        memory.most(Gauge.Reading::direct),
        row.need().words + ": " + verdict(met));
  }
}
