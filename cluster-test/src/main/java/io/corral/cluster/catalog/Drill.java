package io.corral.cluster.catalog;

import io.corral.cluster.bench.harness.Machine;
import io.corral.cluster.browser.Browser;
import io.corral.cluster.workload.SkewedKeys;
import io.corral.cluster.workload.Trace;
import io.corral.testing.Processes;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** The program behind {@code scripts/drill}, which passes on the property {@code drill.trace}. */
public final class Drill {
  static final String IS_CARD_QUERY = "query LIKE 'SELECT p.id, p.name, p.price%'";

  /**
   * How much to do.
   *
   * @param edits in each of drills 1 and 2, up to 200
   * @param limit how long after a commit an old page is a miss
   * @param outage how long the database stays down once the nodes have found the stream late
   * @param others reads a second of cards other than the hot one
   */
  record Plan(int edits, Duration limit, Duration outage, int others) {
    static final Plan FULL = new Plan(200, Duration.ofSeconds(2), Duration.ofSeconds(60), 300);
  }

  final Stack stack;
  final Visitors visitors;
  private final SlowLine line = new SlowLine();
  private final CatalogVerdicts verdicts = new CatalogVerdicts();

  Drill(Vertx vertx, Processes processes) throws IOException {
    stack = new Stack(vertx, processes, line.vcl());
    line.open(vertx, stack.nodes.get(0).http);
    visitors = new Visitors(vertx, stack.port);
  }

  public static void main(String[] arguments) {
    String trace = System.getProperty("drill.trace", "");
    try {
      System.exit(
          perform(
              trace.isEmpty() ? SkewedKeys.generate(100_000, 20_000) : Trace.read(Path.of(trace))));
    } catch (IllegalArgumentException e) {
      System.err.println("drill: " + e.getMessage());
      System.exit(2);
    }
  }

  private static int perform(List<String> keys) {
    Processes processes = new Processes("drill");
    try {
      System.out.println("Starting PostgreSQL, Redis, three nodes and Varnish...");
      Vertx vertx = Vertx.vertx();
      Drill drill = new Drill(vertx, processes);
      try (Browser browser = new Browser(vertx, processes)) {
        drill.run(browser, Plan.FULL, keys);
      }
      drill.verdicts.judge(
          drill.visitors.hot.varnishPercent() > 99,
          "The hot card's hit ratio in Varnish was %.2f%%. It must be above 99%%.",
          drill.visitors.hot.varnishPercent());
      int missed = drill.verdicts.missed().size();
      System.out.println(
          "\n" + (missed == 0 ? "Every target was met." : "Targets missed: " + missed + "."));
      return missed == 0 ? 0 : 1;
    } catch (IOException | RuntimeException e) {
      // After Ctrl-C, a drill fails only because the servers have gone.
      if (!processes.isClosed()) {
        System.err.println("\ndrill: " + e.getMessage());
        System.err.println("The logs are in " + processes.directory());
      }
      return 1;
    }
  }

  /** Runs the five drills, and returns the targets that were missed. It leaves a node dead. */
  List<String> run(Browser browser, Plan plan, List<String> keys) {
    EditDrills edits = new EditDrills(stack, visitors, line, verdicts, plan);
    FaultDrills faults = new FaultDrills(stack, visitors, edits, verdicts, plan);
    List<String> paths = pathsOf(keys);
    List<Edit> plain = new ArrayList<>();
    List<Edit> raced = new ArrayList<>();
    List<Runnable> streams = new ArrayList<>();
    Audits audits = new Audits(stack);
    try {
      streams.add(visitors.stream(600, i -> Visitors.HOT));
      streams.add(visitors.stream(plan.others, i -> paths.get(i % paths.size())));
      phase(
          "Warming up",
          tally -> Wait.until("the traffic has begun", () -> tally.reads() > 50L * plan.edits));
      phase(
          "1. Prices are edited, and brands renamed",
          withoutFailures(() -> plain.addAll(edits.pricesAndBrands())));
      phase(
          "2. Edits land while Varnish is fetching the old page",
          withoutFailures(() -> raced.addAll(edits.races())));
      phase("1 and 2, in Chromium", tally -> edits.inChromium(browser));
      phase("3. The database is stopped, then started", tally -> faults.databaseStops());
      phase(
          "4. The change stream is stopped, a price edited, the stream started",
          withoutFailures(faults::streamStops));
      phase(
          "5. Redis is restarted, and a node killed",
          tally -> faults.redisRestartsAndANodeDies(tally, audits));
    } finally {
      streams.forEach(Runnable::run);
    }
    // Judged last, since an old page that came back at any time counts.
    System.out.println("\nThe whole run\n  Hot card  " + visitors.hot);
    edits.judge("Drill 1", plain);
    edits.judge("Drill 2", raced);
    audits.judge(verdicts);
    return verdicts.missed();
  }

  /** An error page is not an old one, so it would pass for fresh. */
  private Consumer<Tally> withoutFailures(Runnable drill) {
    return tally -> {
      drill.run();
      verdicts.judge(tally.failed() == 0, "%d reads failed.", tally.failed());
    };
  }

  private void phase(String title, Consumer<Tally> drill) {
    System.out.println("\n" + title);
    long queries = cardQueries();
    long start = System.nanoTime();
    Tally tally = visitors.newTally();
    drill.accept(tally);
    System.out.println("  Visitors  " + tally);
    System.out.printf(
        Locale.ROOT,
        "  Database  %,d card queries in %.0f s%n",
        cardQueries() - queries,
        (System.nanoTime() - start) / 1e9);
    System.out.println("  Machine   " + Machine.describe());
  }

  /** As PostgreSQL has counted them. */
  private long cardQueries() {
    try (Psql psql = stack.postgres.psql()) {
      return Long.parseLong(
          psql.run(
              "SELECT coalesce(sum(calls), 0) FROM pg_stat_statements WHERE "
                  + IS_CARD_QUERY
                  + ";"));
    }
  }

  /** Keys become products in the order in which they first appear, after the hot one. */
  private static List<String> pathsOf(List<String> keys) {
    Map<String, String> paths = new HashMap<>();
    return keys.stream()
        .map(
            key ->
                paths.computeIfAbsent(
                    key, first -> "/products/" + (2 + paths.size() % (Stack.PRODUCTS - 1))))
        .toList();
  }
}
