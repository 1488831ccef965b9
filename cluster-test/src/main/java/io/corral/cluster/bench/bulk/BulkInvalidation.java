package io.corral.cluster.bench.bulk;

import static io.corral.cluster.bench.harness.MarkdownTable.verdict;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.CorralOptions;
import io.corral.cluster.bench.bulk.BulkNode.Probes;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.bench.harness.Trio;
import io.corral.cluster.http.Endpoint;
import io.corral.testing.Wait;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Times one invalidation of 50,000 keys that three nodes hold, and watches their leases.
 *
 * <p>Afterwards, every node must read a new value for every key. A node without a lease has no
 * local hits, so local hits of an untouched key show that it kept its lease.
 */
public final class BulkInvalidation {
  private static final int CALLS = 5;
  private static final long GOAL_MILLIS = 2000;

  private BulkInvalidation() {}

  public static boolean run(Run run) {
    List<Long> millis = new ArrayList<>();
    List<Probes> probes = new ArrayList<>();
    Trio trio = Trio.start(run, BulkNode.class);
    refill(trio);
    for (int call = 0; call < run.scaled(CALLS); call++) {
      trio.callAll("/watch");
      Endpoint caller = trio.nodes().get(call % Trio.NODES);
      millis.add(Long.valueOf(Wait.result(caller.get("/invalidate")).body().toString()));
      // A renewal that the call held up shows only when the lease runs out.
      Wait.pass(new CorralOptions().getLease());
      probes.addAll(trio.callAll("/unwatch", Probes.class));
      System.err.printf(Locale.ROOT, "Call %d: %,d ms%n", call + 1, millis.get(call));
      refill(trio);
    }
    return report(Sample.of(millis), probes);
  }

  private static void refill(Trio trio) {
    trio.callAll("/revise");
    trio.nodes().forEach(node -> Wait.result(node.get("/fill")));
    List<Integer> held = trio.callAll("/held", Integer.class);
    if (held.stream().anyMatch(keys -> keys != BulkNode.KEYS)) {
      throw new IllegalStateException("the nodes hold only " + held + " keys");
    }
  }

  private static boolean report(Sample millis, List<Probes> probes) {
    int made = probes.stream().mapToInt(Probes::made).sum();
    int missed = probes.stream().mapToInt(Probes::missed).sum();
    double gap = probes.stream().mapToDouble(Probes::longestGapMillis).max().orElseThrow();
    boolean fast = millis.most() < GOAL_MILLIS;
    MarkdownTable table =
        new MarkdownTable("Invalidating " + whole(BulkNode.KEYS) + " keys", "Result", "Goal");
    table.row(
        "ms a call",
        millis.spread(),
        "all under " + whole((double) GOAL_MILLIS) + ": " + verdict(fast));
    table.row(
        "Reads of an untouched key that were not local hits",
        whole(missed) + " of " + whole(made),
        "none: " + verdict(missed == 0));
    table.row("Most ms between two such reads", whole(gap), "");
    table.print();
    return fast && missed == 0;
  }
}
