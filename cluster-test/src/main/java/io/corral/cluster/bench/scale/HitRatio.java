package io.corral.cluster.bench.scale;

import static io.corral.cluster.bench.harness.MarkdownTable.percent;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.CorralCache;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.http.Product;
import io.vertx.core.Future;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Replays a trace on three nodes, with a share of its reads turned into writes.
 *
 * <p>With {@code --trace FILE}, 64 callers replay the million database reads on three empty nodes.
 * A seeded share of the requests edit and invalidate their key instead. The perfect cache has no
 * limit and takes requests one at a time, while Corral's overlap.
 */
public final class HitRatio {
  private static final int NODES = 3;
  private static final int CALLERS = 64;
  private static final int SLICE = 20_000;

  private HitRatio() {}

  public static void run(Host host, Run run) {
    List<String> all = run.arguments().trace();
    if (all.isEmpty()) {
      System.err.println("For the hit ratio, add --trace FILE.");
      return;
    }
    List<String> trace = all.subList(0, Math.max(1, run.scaled(all.size())));
    MarkdownTable table =
        new MarkdownTable(
            "Synthetic writes",
            "Reads",
            "Writes",
            "Loads",
            "Hit ratio",
            "A perfect cache's",
            "Local hits");
    for (int percent : List.of(1, 10)) {
      List<Host.Node> nodes = host.openCluster(NODES);
      replay(host, nodes, trace, percent, table);
      nodes.forEach(Host.Node::close);
    }
    table.print();
  }

  private static void replay(
      Host host, List<Host.Node> nodes, List<String> trace, int percent, MarkdownTable table) {
    SplittableRandom random = new SplittableRandom(1);
    BitSet writes = new BitSet();
    IntStream.range(0, trace.size()).forEach(i -> writes.set(i, random.nextInt(100) < percent));
    Ledger ledger = new Ledger();
    List<CorralCache<Product>> caches = ledger.declare(nodes, "trace" + percent);
    IntFunction<Future<?>> request =
        i -> {
          CorralCache<Product> cache = caches.get(i % NODES);
          String key = trace.get(i);
          return writes.get(i)
              ? ledger.edit(key, () -> cache.invalidate(key))
              : ledger.read(cache, key);
        };
    // In slices, since each wait has a timeout and a trace has any length.
    for (int next = 0; next < trace.size(); next += SLICE) {
      int from = next;
      host.rate(CALLERS, Math.min(SLICE, trace.size() - from), i -> request.apply(from + i));
    }
    double reads = trace.size() - writes.cardinality();
    table.row(
        percent + "%",
        whole(reads),
        whole(writes.cardinality()),
        whole((double) ledger.loads()),
        percent(1 - ledger.loads() / reads),
        percent(1 - perfectLoads(trace, writes) / reads),
        percent(nodes.stream().mapToLong(node -> node.gets("local")).sum() / reads));
  }

  /** Those of one cache without a limit, which gets the requests one at a time. */
  private static int perfectLoads(List<String> trace, BitSet writes) {
    Set<String> held = new HashSet<>();
    int loads = 0;
    for (int i = 0; i < trace.size(); i++) {
      if (writes.get(i)) {
        held.remove(trace.get(i));
      } else if (held.add(trace.get(i))) {
        loads++;
      }
    }
    return loads;
  }
}
