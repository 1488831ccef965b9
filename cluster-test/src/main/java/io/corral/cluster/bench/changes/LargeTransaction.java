package io.corral.cluster.bench.changes;

import static io.corral.cluster.bench.harness.MarkdownTable.verdict;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * What a transaction of a million rows costs, in turns with one of a thousand.
 *
 * <p>The reader's node is collected again and again, from the commit until a barrier has passed.
 * That can miss a peak of a few milliseconds, such as the rows that are held before they give way
 * to their table.
 */
final class LargeTransaction {
  private static final int FEW = 1000;
  private static final int MANY = 1_000_000;
  private static final int ROUNDS = 3;
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

  private record Cost(long heap, long growth, long records, long loads) {}

  private LargeTransaction() {}

  static boolean run(Run run, ChangeRig rig) {
    List<Cost> few = new ArrayList<>();
    List<Cost> many = new ArrayList<>();
    try (Psql psql = rig.streamed.psql()) {
      readUnrelated(rig);
      // It loads the classes that the others need.
      measure(rig, psql, 10 * FEW);
      for (int round = 0; round < run.scaled(ROUNDS); round++) {
        few.add(measure(rig, psql, FEW));
        many.add(measure(rig, psql, run.scaled(MANY)));
      }
    }
    rig.requireSameReader();
    return report(few, many, run.scaled(MANY));
  }

  private static Cost measure(ChangeRig rig, Psql psql, int rows) {
    psql.run("BEGIN; INSERT INTO imports (price) SELECT generate_series(1, " + rows + ");");
    long position = ChangeRig.status(rig.reader).position();
    long before = liveHeap(rig);
    psql.run("COMMIT;");
    Future<Double> barrier = rig.barrier();
    long peak = liveHeap(rig);
    while (!barrier.isComplete()) {
      Wait.pass(BETWEEN_LOOKS);
      peak = Math.max(peak, liveHeap(rig));
    }
    Wait.result(barrier);
    long records = ChangeRig.status(rig.reader).position() - position;
    return new Cost(peak / 1024, (peak - before) / 1024, records, readUnrelated(rig));
  }

  private static long liveHeap(ChangeRig rig) {
    return Long.parseLong(ChangeRig.call(rig.reader, "/heap"));
  }

  private static long readUnrelated(ChangeRig rig) {
    return rig.trio.nodes().stream()
        .mapToLong(node -> Long.parseLong(ChangeRig.call(node, "/unrelated")))
        .sum();
  }

  private static boolean report(List<Cost> few, List<Cost> many, int rows) {
    boolean noMoreHeap = sample(many, Cost::growth).median() <= sample(few, Cost::growth).median();
    boolean noLoads = sample(many, Cost::loads).most() == 0;
    MarkdownTable table =
        new MarkdownTable(
            "One transaction",
            whole((double) FEW) + " rows",
            whole((double) rows) + " rows",
            "Goal");
    table.row("Most kB of live heap on the reader's node", cells(few, many, Cost::heap, ""));
    table.row(
        "kB above that before the commit",
        cells(few, many, Cost::growth, "no more: " + verdict(noMoreHeap)));
    table.row("Records added to the log", cells(few, many, Cost::records, ""));
    table.row(
        "Loads of another cache's " + whole((double) ChangeNode.UNRELATED_KEYS) + " keys",
        cells(few, many, Cost::loads, "none: " + verdict(noLoads)));
    table.print();
    return noMoreHeap && noLoads;
  }

  private static List<String> cells(
      List<Cost> few, List<Cost> many, ToLongFunction<Cost> figure, String goal) {
    return List.of(sample(few, figure).spread(), sample(many, figure).spread(), goal);
  }

  private static Sample sample(List<Cost> costs, ToLongFunction<Cost> figure) {
    return Sample.of(costs.stream().map(figure::applyAsLong).toList());
  }
}
