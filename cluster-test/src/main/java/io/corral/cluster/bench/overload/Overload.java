package io.corral.cluster.bench.overload;

import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Measurement;
import io.corral.cluster.bench.harness.Run;
import io.corral.testing.Wait;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Overloads a standalone node and an application: with each {@link Row}, with ten times their peak
 * of {@link Ordinary} traffic, and with a {@link Mix} of all that. A {@link Probes} runs
 * throughout.
 *
 * <p>It throws if a JVM ends, a call has a wrong answer or an error without a code, a row's need is
 * not met, or the budget is not given back. Rates, leases and flat memory are goals.
 */
public final class Overload implements Measurement {
  private static final String RATES = "rates";
  private static final String MIX = "mix";
  private static final Duration QUICK_MIX = Duration.ofSeconds(4);

  /** Longer than {@code loadTimeout}, so that a queue has time to turn useless. */
  private static final Duration ALONE = Duration.ofSeconds(12);

  @Override
  public void check(Arguments arguments) {
    Measurement.super.check(arguments);
    List<String> known =
        Stream.concat(Row.all().stream().map(Row::id), Stream.of(RATES, MIX)).distinct().toList();
    for (String name : arguments.only()) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            "unknown load \"%s\"; choose from %s".formatted(name, String.join(",", known)));
      }
    }
  }

  @Override
  public boolean run(Run run) throws IOException {
    Verdicts verdicts = new Verdicts();
    try (Rig rig = new Rig(run)) {
      Probes watch = new Probes(rig, verdicts);
      try {
        runPhases(run, rig, verdicts);
      } catch (IllegalStateException failure) {
        // A JVM's connections close just before it is seen to have ended.
        Wait.pass(Duration.ofSeconds(1));
        rig.requireAlive();
        throw failure;
      } finally {
        watch.stop();
      }
      inspect(rig, verdicts);
      rig.requireAlive();
    }
    return verdicts.conclude();
  }

  private static void runPhases(Run run, Rig rig, Verdicts verdicts) {
    List<String> only = run.arguments().only();
    Predicate<String> wanted = name -> only.isEmpty() || only.contains(name);
    List<Row> rows = Row.all().stream().filter(row -> row.brief() || !run.quick()).toList();
    List<Row> chosen = rows.stream().filter(row -> wanted.test(row.id())).toList();
    if (!chosen.isEmpty()) {
      Rows.run(rig, chosen, run.quick(), verdicts);
    }
    if (!wanted.test(RATES) && !wanted.test(MIX)) {
      return;
    }
    List<Flow> flows = new ArrayList<>();
    for (Shelf shelf : List.of(Shelf.ORIGIN_BOUND, Shelf.PROCESSOR_BOUND)) {
      rig.sides().forEach(side -> flows.add(Flow.measure(side, shelf, run.quick())));
    }
    if (wanted.test(RATES) && !run.quick()) {
      Rates rates = new Rates("Ordinary traffic alone", verdicts);
      flows.forEach(flow -> rates.add(flow, flow.overload(ALONE), flow.recover()));
      rates.print();
    }
    if (wanted.test(MIX)) {
      Duration full = Duration.ofMinutes(run.arguments().number("--minutes", 15));
      new Mix(rig, rows, run.quick(), verdicts).run(flows, run.quick() ? QUICK_MIX : full);
    }
  }

  private static void inspect(Rig rig, Verdicts verdicts) {
    MarkdownTable table =
        new MarkdownTable(
            "Afterwards", "Ordinary calls", "Answers", "Errors", "Lease lapses", "Goal");
    for (Side side : rig.sides()) {
      CallSummary ordinary = side.order(CallSummary.class, "/settle");
      verdicts.faultsOf("Ordinary traffic" + Row.through(side.java()), ordinary);
      long lapses = side.lapses();
      table.row(
          "The " + side.name(),
          whole((double) ordinary.calls()),
          whole((double) ordinary.answers()),
          CallSummary.describe(ordinary.errors()),
          whole((double) lapses),
          verdicts.goal("none", lapses == 0));
    }
    table.print();
    for (Side side : rig.sides()) {
      if (CallCount.await(() -> side.work().isEmpty())) {
        System.out.println("The " + side.name() + "'s budget holds nothing for work in flight.");
      } else {
        verdicts.fault("the " + side.name() + "'s budget still holds " + side.work());
      }
    }
  }
}
