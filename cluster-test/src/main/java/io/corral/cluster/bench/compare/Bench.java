package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.Machine;
import io.corral.testing.Checkout;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** {@code scripts/bench}: Corral beside its peers and the floors. */
public final class Bench {
  private Bench() {}

  /** Exits with 2 for a bad argument. A missed goal is no failure, but a wrong answer is. */
  public static void main(String[] arguments) throws IOException {
    Plan plan;
    try {
      plan = Plan.parse(arguments);
    } catch (IllegalArgumentException e) {
      System.err.println("bench: " + e.getMessage());
      System.exit(2);
      return;
    }
    if (plan.correctness()) {
      CorrectnessTable.print(plan.contenders());
    } else {
      compare(plan);
    }
  }

  private static void compare(Plan plan) throws IOException {
    JsonObject before = Machine.toJson();
    long start = System.nanoTime();
    Results results = Comparison.run(plan);
    JsonObject all =
        new JsonObject()
            .put("ratios", Report.ratios(results))
            .put("figures", Report.figures(results))
            .put(
                "machine",
                Machine.toJson().put("loadAverageBefore", before.getValue("loadAverage")))
            .put("seconds", Duration.ofNanos(System.nanoTime() - start).toSeconds());
    Path json =
        Files.writeString(Checkout.resolve("cluster-test/target/bench.json"), all.encodePrettily());
    Path svg = Files.writeString(json.resolveSibling("bench.svg"), Bars.draw(results));
    System.err.println("Wrote " + json + " and " + svg);
    System.out.println(plan.json() ? Report.ratios(results).encode() : Report.table(results));
  }
}
