package io.corral.cluster.bench;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Locale;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs {@link LocalHit} with the GC profiler, and sums it up. */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) throws RunnerException {
    Collection<RunResult> results =
        new Runner(
                new OptionsBuilder()
                    .include(LocalHit.class.getName())
                    .addProfiler(GCProfiler.class)
                    .shouldFailOnError(true)
                    .build())
            .run();
    RunResult corral = named("corral", results);
    RunResult caffeine = named("caffeine", results);
    System.out.printf("%n%-40s %16s %12s%n", "", "ns a hit", "bytes a hit");
    print("Corral", corral);
    print("Caffeine, expireAfterWrite", caffeine);
    print("Caffeine, expireAfterWrite, maximumSize", named("boundedCaffeine", results));
    System.out.printf(
        Locale.ROOT,
        "%nA local hit takes %.2f times as long as in Caffeine with expireAfterWrite, and"
            + " allocates %.3f bytes.%n",
        corral.getPrimaryResult().getScore() / caffeine.getPrimaryResult().getScore(),
        bytes(corral));
    System.out.println(Machine.describe());
  }

  private static RunResult named(String method, Collection<RunResult> results) {
    return results.stream()
        .filter(result -> result.getParams().getBenchmark().endsWith("." + method))
        .findFirst()
        .orElseThrow();
  }

  private static void print(String name, RunResult result) {
    System.out.printf(
        Locale.ROOT,
        "%-40s %7.1f +/- %4.1f %12.3f%n",
        name,
        result.getPrimaryResult().getScore(),
        result.getPrimaryResult().getScoreError(),
        bytes(result));
  }

  private static double bytes(RunResult result) {
    return requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm")).getScore();
  }
}
