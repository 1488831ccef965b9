package io.corral.cluster.bench.scale;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.CorralCache;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.http.Product;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The part {@code invalidations}: how many a second three nodes confirm.
 *
 * <p>There are three nodes, and each caller waits for one confirmation before it invalidates the
 * next key. Those that arrive during a script call share the next one. The baseline has as many
 * callers on one pipelined connection.
 */
public final class InvalidationRate {
  private static final int NODES = 3;
  private static final int CHECKED_KEYS = 100;
  private static final Pattern SCRIPT_CALLS = Pattern.compile("calls=(\\d+),usec=(\\d+)");

  private final Host host;
  private final Ledger ledger = new Ledger();
  private final List<CorralCache<Product>> caches;

  /** So many callers on each of so many nodes. It sums up Redis's work over all its rounds. */
  private final class Storm implements DoubleSupplier {
    final int nodes;
    final int callers;
    final int each;
    double made;
    double scripts;
    double scriptMicros;

    Storm(int nodes, int callers, int each) {
      this.nodes = nodes;
      this.callers = callers;
      this.each = each;
    }

    @Override
    public double getAsDouble() {
      return ledger.checking(host, caches, sample(nodes * each), this::invalidate);
    }

    double bare() {
      return host.rate(nodes * callers, nodes * each, i -> host.bare(Command.UNLINK, Kind.key(i)));
    }

    private double invalidate() {
      host.redis().text("CONFIG", "RESETSTAT");
      long start = System.nanoTime();
      Wait.result(Future.all(IntStream.range(0, nodes).mapToObj(this::invalidateOn).toList()));
      double rate = nodes * 1e9 * each / (System.nanoTime() - start);
      Matcher work = SCRIPT_CALLS.matcher(commandStats());
      if (!work.find()) {
        throw new IllegalStateException("Redis counted no script calls");
      }
      made += (double) nodes * each;
      scripts += Double.parseDouble(work.group(1));
      scriptMicros += Double.parseDouble(work.group(2));
      return rate;
    }

    private Future<Double> invalidateOn(int node) {
      return ClosedLoop.count(
          host.context(node),
          callers,
          each,
          i -> caches.get(node).invalidate(Kind.key(node * each + i)));
    }
  }

  private InvalidationRate(Host host, List<Host.Node> nodes) {
    this.host = host;
    this.caches = ledger.declare(nodes, "product");
  }

  public static void run(Host host, Run run) {
    List<Host.Node> nodes = host.openCluster(NODES);
    new InvalidationRate(host, nodes).measure(run);
    nodes.forEach(Host.Node::close);
  }

  /** Keys from all over the first so many. */
  static List<String> sample(int keys) {
    return IntStream.range(0, CHECKED_KEYS)
        .mapToObj(i -> Kind.key(i * keys / CHECKED_KEYS))
        .toList();
  }

  private void measure(Run run) {
    List<Storm> storms =
        List.of(
            new Storm(1, 1, run.scaled(1000)),
            new Storm(1, 64, run.scaled(20_000)),
            new Storm(1, 1024, run.scaled(50_000)),
            new Storm(NODES, 512, run.scaled(20_000)));
    List<DoubleSupplier> turns = new ArrayList<>();
    storms.forEach(storm -> turns.addAll(List.<DoubleSupplier>of(storm, storm::bare)));
    List<Sample> rates = run.rounds().interleave(turns);
    MarkdownTable table =
        new MarkdownTable(
            "Callers, with three nodes",
            "Confirmed a second",
            "Bare `UNLINK`s a second",
            "Ratio",
            "Invalidations a script call",
            "µs of script each");
    for (int i = 0; i < storms.size(); i++) {
      Storm storm = storms.get(i);
      table.row(
          whole(storm.callers) + (storm.nodes == 1 ? " on one node" : " on each node"),
          rates.get(2 * i).spread(),
          rates.get(2 * i + 1).spread(),
          rates.get(2 * i).over(rates.get(2 * i + 1)),
          whole(storm.made / storm.scripts),
          decimal(storm.scriptMicros / storm.made));
    }
    table.print();
  }

  private String commandStats() {
    return host.redis()
        .text("INFO", "commandstats")
        .lines()
        .filter(line -> line.startsWith("cmdstat_evalsha:"))
        .findFirst()
        .orElse("");
  }
}
