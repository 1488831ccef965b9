package io.corral.sim;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The program behind {@code scripts/simulate}. */
@CommandLine.Command(
    name = "scripts/simulate",
    description = "Runs the real protocol through simulated faults, and checks every promise.")
public final class Simulate implements Callable<Integer> {
  @Option(names = "--runs", description = "How many seeds to run (default: ${DEFAULT-VALUE}).")
  private long runs = 10_000;

  @Option(names = "--from", description = "The first seed (default: ${DEFAULT-VALUE}).")
  private long from = 1;

  @Option(names = "--seed", description = "Run this seed alone, and print its history.")
  private Long seed;

  @Option(
      names = "--nodes",
      split = ",",
      description = "Instead, count the messages and time of invalidations on so many nodes.")
  private List<Integer> nodes;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Simulate()).execute(arguments));
  }

  @Override
  public Integer call() {
    if (nodes != null) {
      if (nodes.stream().anyMatch(size -> size < 1)) {
        System.err.println("--nodes is " + nodes + "; give numbers from 1, such as 2,8,50");
        return 2;
      }
      System.out.print(Traffic.table(nodes));
      return 0;
    }
    if (seed != null) {
      Run run = Run.of(seed);
      System.out.println(run.report());
      return run.failure() == null ? 0 : 1;
    }
    LongAdder reads = new LongAdder();
    LongAdder invalidations = new LongAdder();
    AtomicLong done = new AtomicLong();
    Optional<Run> broken =
        LongStream.range(from, from + runs)
            .parallel()
            .mapToObj(Run::of)
            .peek(
                run -> {
                  reads.add(run.reads());
                  invalidations.add(run.invalidations());
                  if (done.incrementAndGet() % 10_000 == 0) {
                    System.err.printf("%,d of %,d%n", done.get(), runs);
                  }
                })
            .filter(run -> run.failure() != null)
            .findAny();
    if (broken.isPresent()) {
      System.out.println(broken.get().report());
      return 1;
    }
    System.out.printf(
        "%,d runs from seed %d, half on default options: %,d reads and %,d confirmed invalidations; no promise was broken.%n",
        done.get(), from, reads.sum(), invalidations.sum());
    return 0;
  }
}
