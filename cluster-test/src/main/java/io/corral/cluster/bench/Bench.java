package io.corral.cluster.bench;

import io.corral.cluster.bench.bulk.BulkInvalidation;
import io.corral.cluster.bench.changes.StreamBench;
import io.corral.cluster.bench.compare.CallingThreads;
import io.corral.cluster.bench.compare.CorrectnessTable;
import io.corral.cluster.bench.compare.Idling;
import io.corral.cluster.bench.compare.PeerComparison;
import io.corral.cluster.bench.expiry.Expiry;
import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.bench.harness.Machine;
import io.corral.cluster.bench.harness.Measurement;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.outbox.OutboxLatency;
import io.corral.cluster.bench.outbox.OutboxWriters;
import io.corral.cluster.bench.overload.Overload;
import io.corral.cluster.bench.scale.ClusterGrowth;
import io.corral.cluster.bench.scale.CompressionGain;
import io.corral.cluster.bench.scale.DataGrowth;
import io.corral.cluster.bench.scale.DoorCosts;
import io.corral.cluster.bench.scale.HeapUse;
import io.corral.cluster.bench.scale.HitRatio;
import io.corral.cluster.bench.scale.Hits;
import io.corral.cluster.bench.scale.Host;
import io.corral.cluster.bench.scale.InvalidationRate;
import io.corral.cluster.bench.scale.LogGrowth;
import io.corral.cluster.bench.scale.Soak;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Runs what the command line of {@code scripts/bench} names, by default the comparison. */
public final class Bench {
  /** A measurement, and the options that it takes. */
  record Command(Measurement measurement, List<String> options) {
    Command(Measurement measurement, String... options) {
      this(measurement, List.of(options));
    }
  }

  private static final String QUICK = "--quick";
  private static final Command COMPARISON =
      new Command(
          new PeerComparison(),
          "--json",
          "--profile",
          "--only",
          "--rounds",
          "--warmups",
          "--trace");
  private static final Map<String, Command> COMMANDS =
      Map.ofEntries(
          Map.entry("correctness", new Command(new CorrectnessTable(), "--only")),
          Map.entry("threads", new Command(CallingThreads::run, QUICK, "--only")),
          Map.entry("idle", new Command(Idling::run, QUICK, "--only")),
          Map.entry("compression", new Command(CompressionGain::run, QUICK)),
          Map.entry("expiry", new Command(Expiry::run, "--rate")),
          Map.entry("bulk", new Command(BulkInvalidation::run, QUICK)),
          Map.entry("outbox", new Command(OutboxLatency::run, QUICK)),
          Map.entry("writers", new Command(OutboxWriters::run, QUICK)),
          Map.entry("changes", new Command(StreamBench::run, QUICK)),
          Map.entry("hits", new Command(Host.running(Hits::run), QUICK)),
          Map.entry(
              "invalidations",
              new Command(Host.running(InvalidationRate::run, HitRatio::run), QUICK, "--trace")),
          Map.entry("doors", new Command(Host.running(DoorCosts::run), QUICK)),
          Map.entry(
              "growth",
              new Command(
                  Host.running(DataGrowth::run, LogGrowth::run, ClusterGrowth::run), QUICK)),
          Map.entry("heap", new Command(Host.running(HeapUse::run), QUICK)),
          Map.entry("overload", new Command(new Overload(), QUICK, "--minutes", "--only")),
          Map.entry("soak", new Command(Host.running(Soak::run), QUICK, "--minutes")));

  private final String name;
  private final Measurement measurement;
  private final Arguments arguments;

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  Bench(List<String> words) {
    Command named = words.isEmpty() ? null : COMMANDS.get(words.get(0));
    Command command = named == null ? COMPARISON : named;
    name = named == null ? "comparison" : words.get(0);
    measurement = command.measurement();
    arguments = Arguments.parse(words.subList(named == null ? 0 : 1, words.size()));
    arguments.requireOnly(name, command.options());
    measurement.check(arguments);
  }

  /** Exits with 1 for a missed goal or a wrong answer, and with 2 for a bad argument. */
  public static void main(String[] words) throws IOException {
    Bench bench;
    try {
      bench = new Bench(List.of(words));
    } catch (IllegalArgumentException refused) {
      System.err.println("bench: " + refused.getMessage());
      System.exit(2);
      return;
    }
    // Vert.x's threads would keep the JVM alive after a failure.
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              thread.getThreadGroup().uncaughtException(thread, failure);
              System.exit(1);
            });
    System.exit(bench.run() ? 0 : 1);
  }

  private boolean run() throws IOException {
    try (Run run = new Run(name, arguments)) {
      System.err.println("Logs: " + run.processes().directory());
      boolean met = measurement.run(run);
      (arguments.has("--json") ? System.err : System.out).println(Machine.describe());
      return met || run.quick();
    }
  }
}
