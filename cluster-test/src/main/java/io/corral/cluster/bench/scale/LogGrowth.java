package io.corral.cluster.bench.scale;

import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.Invalidation;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.http.Product;
import io.corral.testing.Wait;
import java.util.List;
import java.util.function.DoubleSupplier;
import java.util.stream.IntStream;

/** Of the part {@code growth}: two namespaces of one node each, with an empty and a full log. */
public final class LogGrowth {
  private static final int A_CALL = 50_000;

  private final Host host;
  private final int member;
  private final String namespace;
  private final Ledger ledger = new Ledger();
  private Host.Node node;

  private LogGrowth(Host host, int member, String namespace) {
    this.host = host;
    this.member = member;
    this.namespace = namespace;
    node = host.open(member, namespace);
    Host.settle(List.of(node));
  }

  public static void run(Host host, Run run) {
    LogGrowth empty = new LogGrowth(host, 0, "empty");
    LogGrowth full = new LogGrowth(host, 1, "full");
    long before = Census.take().total();
    fill(full.node.corral());
    long heap = Census.take().total() - before;
    MarkdownTable table = new MarkdownTable("Log", "Nearly empty", "Full", "Ratio");
    // The rounds add to the empty log, so they are short.
    int calls = run.scaled(500);
    List<Sample> figures =
        run.rounds()
            .interleave(
                List.<DoubleSupplier>of(
                    empty::restart,
                    full::restart,
                    () -> empty.invalidate(calls),
                    () -> full.invalidate(calls)));
    table.row(
        "Records at the end",
        whole(empty.node.gauge("corral.log.records")),
        whole(full.node.gauge("corral.log.records")),
        "");
    table.row(
        "ms to start a node",
        figures.get(0).spread(),
        figures.get(1).spread(),
        figures.get(1).over(figures.get(0)));
    table.row(
        "µs an invalidation",
        figures.get(2).spread(),
        figures.get(3).spread(),
        figures.get(3).over(figures.get(2)));
    table.row("KB in Redis", empty.controlSize(), full.controlSize(), "");
    table.row("KB more heap on each node", "", whole(heap / 1024.0), "");
    table.print();
    empty.node.close();
    full.node.close();
  }

  /** Appends a whole default {@code logWindow} of records, each of another scope. */
  static void fill(Corral corral) {
    for (int from = 0; from < new CorralOptions().getLogWindow(); from += A_CALL) {
      Invalidation tags = new Invalidation();
      IntStream.range(from, from + A_CALL).forEach(i -> tags.tag("filler:" + i));
      Wait.result(corral.invalidate(tags));
    }
  }

  /** The ms until a new node has a lease, for which it must read the whole log. */
  private double restart() {
    node.close();
    long start = System.nanoTime();
    node = host.open(member, namespace);
    double millis = (System.nanoTime() - start) / 1e6;
    Host.settle(List.of(node));
    return millis;
  }

  private double invalidate(int calls) {
    List<CorralCache<Product>> caches = ledger.declare(List.of(node), "product");
    return ledger.checking(
        host,
        caches,
        InvalidationRate.sample(calls),
        () ->
            1e6
                / Wait.result(
                    ClosedLoop.count(
                        host.context(member),
                        1,
                        calls,
                        i -> caches.get(0).invalidate(Kind.key(i)))));
  }

  private String controlSize() {
    String bytes =
        host.redis().text("MEMORY", "USAGE", "corral:" + namespace + ":control", "SAMPLES", 0);
    return whole(Double.parseDouble(bytes) / 1024);
  }
}
