package io.corral.cluster.bench;

import io.corral.CorralOptions;
import io.corral.cluster.bench.BulkNode.Probes;
import io.corral.cluster.http.Endpoint;
import io.corral.testing.Processes;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Times one invalidation of 50,000 keys that three nodes hold, and watches their leases. */
public final class BulkInvalidation {
  private static final int CALLS = 5;
  private static final long GOAL_MILLIS = 2000;

  private BulkInvalidation() {}

  /** Exits with 1 if a goal is missed. */
  public static void main(String[] arguments) {
    List<Long> millis = new ArrayList<>();
    List<Probes> probes = new ArrayList<>();
    Vertx vertx = Vertx.vertx();
    try (Processes processes = new Processes("bulk")) {
      System.out.println("Starting Redis and three nodes. Logs: " + processes.directory());
      Trio trio = Trio.start(vertx, processes, BulkNode.class);
      refill(trio);
      for (int call = 0; call < CALLS; call++) {
        trio.callAll("/watch");
        Endpoint caller = trio.nodes().get(call % Trio.NODES);
        millis.add(Long.valueOf(Wait.result(caller.get("/invalidate")).body().toString()));
        // A renewal that the call held up shows only when the lease runs out.
        Wait.result(vertx.timer(new CorralOptions().getLease().toMillis()));
        probes.addAll(trio.callAll("/unwatch", Probes.class));
        System.out.printf(
            Locale.ROOT, "Call %d of %d: %,d ms%n", call + 1, CALLS, millis.get(call));
        refill(trio);
      }
    } finally {
      Wait.result(vertx.close());
    }
    System.exit(report(millis, probes) ? 0 : 1);
  }

  private static void refill(Trio trio) {
    trio.callAll("/revise");
    trio.nodes().forEach(node -> Wait.result(node.get("/fill")));
    List<Integer> held = trio.callAll("/held", Integer.class);
    if (held.stream().anyMatch(keys -> keys != BulkNode.KEYS)) {
      throw new IllegalStateException("the nodes hold only " + held + " keys");
    }
  }

  private static boolean report(List<Long> millis, List<Probes> probes) {
    List<Long> sorted = millis.stream().sorted().toList();
    long slowest = sorted.get(CALLS - 1);
    int missed = probes.stream().mapToInt(Probes::missed).sum();
    System.out.printf(
        Locale.ROOT,
        "%nInvalidating %,d keys: first call %,d ms, median %,d ms, slowest %,d ms. Goal, under %,d ms: %s.%n",
        BulkNode.KEYS,
        millis.get(0),
        sorted.get(CALLS / 2),
        slowest,
        GOAL_MILLIS,
        slowest < GOAL_MILLIS ? "met" : "MISSED");
    System.out.printf(
        Locale.ROOT,
        "Of %,d reads of an untouched key, at most %,d ms apart, %,d were not local hits. Goal, no lease lost: %s.%n",
        probes.stream().mapToInt(Probes::made).sum(),
        probes.stream().mapToLong(Probes::longestGapMillis).max().orElseThrow(),
        missed,
        missed == 0 ? "met" : "MISSED");
    System.out.println(Machine.describe());
    return slowest < GOAL_MILLIS && missed == 0;
  }
}
