package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.bench.harness.Machine;
import io.corral.cluster.bench.harness.Measurement;
import io.corral.cluster.bench.harness.Run;
import io.corral.testing.Checkout;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Corral beside its peers and the floors. A missed goal is no failure, but a wrong answer is. */
public final class PeerComparison implements Measurement {
  @Override
  public void check(Arguments arguments) {
    Agenda.of(arguments);
  }

  @Override
  public boolean run(Run run) throws IOException {
    JsonObject before = Machine.toJson();
    long start = System.nanoTime();
    Results results = Turns.take(run);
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
    System.out.println(
        run.arguments().has("--json") ? Report.ratios(results).encode() : Report.table(results));
    return true;
  }
}
