package io.corral.cluster.bench.scale;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.CacheOptions;
import io.corral.CorralCache;
import io.corral.cluster.bench.harness.Arguments;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.http.Product;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * The part {@code soak}: three nodes under reads and writes of ever new keys, and their heap.
 *
 * <p>Sixty-four callers use three nodes with a full log, a {@code ttl} of 30 s and a {@code
 * localMaxSize} of 8MB. Every tenth call brings a new key. Of the calls, 5% invalidate a key, 5%
 * {@code update} one and 0.1% invalidate a tag.
 *
 * <p>The run fails if the median heap of the last third is above 1.05 times that of the middle
 * third.
 */
public final class Soak {
  private static final int NODES = 3;
  private static final int CALLERS = 64;
  private static final int WINDOW = 100_000;
  private static final int CALLS_A_NEW_KEY = 10;
  private static final double MOST_GROWTH = 1.05;
  private static final Duration SLICE = Duration.ofSeconds(30);

  private final Host host;
  private final List<Host.Node> nodes;
  private final List<CorralCache<Product>> caches;
  private final Ledger ledger = new Ledger();
  private final SplittableRandom random = new SplittableRandom(1);
  private long calls;

  private Soak(Host host) {
    this.host = host;
    nodes = host.openCluster(NODES);
    CacheOptions options =
        new CacheOptions().setTtl(Duration.ofSeconds(30)).setLocalMaxSize(8 << 20);
    caches = nodes.stream().map(node -> ledger.declare(node.corral(), "product", options)).toList();
  }

  public static void run(Host host, Run run) {
    new Soak(host).measure(run);
  }

  private void measure(Run run) {
    // A log that was still filling would look like a leak.
    LogGrowth.fill(nodes.get(0).corral());
    int samples = run.quick() ? 3 : 15;
    Duration period = duration(run.arguments()).dividedBy(samples);
    List<Double> heaps = new ArrayList<>();
    MarkdownTable table =
        new MarkdownTable(
            "Seconds", "Calls so far", "Loads so far", "Local entries", "Heap after GC, KB");
    for (int sample = 1; sample <= samples; sample++) {
      for (Duration left = period; left.compareTo(Duration.ZERO) > 0; left = left.minus(SLICE)) {
        Wait.result(
            ClosedLoop.during(
                host.context(0), CALLERS, left.compareTo(SLICE) < 0 ? left : SLICE, i -> call()));
      }
      double heap = Census.take().total() / 1024.0;
      heaps.add(heap);
      System.err.printf("%d of %d: %s KB%n", sample, samples, whole(heap));
      table.row(
          whole((double) period.multipliedBy(sample).toSeconds()),
          whole((double) calls),
          whole((double) ledger.loads()),
          whole(nodes.stream().mapToDouble(node -> node.gauge("corral.local.entries")).sum()),
          whole(heap));
    }
    table.print();
    double growth = growth(heaps);
    System.out.printf(
        "The last third's median heap is %s times the middle third's.%n", decimal(growth));
    if (growth > MOST_GROWTH && !run.quick()) {
      throw new IllegalStateException("the heap is not flat: the most allowed is " + MOST_GROWTH);
    }
  }

  static Duration duration(Arguments arguments) {
    return arguments.has("--quick") && !arguments.has("--minutes")
        ? Duration.ofSeconds(15)
        : Duration.ofMinutes(arguments.number("--minutes", 15));
  }

  /** The first third is left for the tiers to fill. */
  private static double growth(List<Double> heaps) {
    int third = heaps.size() / 3;
    return Sample.of(heaps.subList(2 * third, heaps.size())).median()
        / Sample.of(heaps.subList(third, 2 * third)).median();
  }

  /** The newest keys are the most popular, and the oldest are never used again. */
  private Future<?> call() {
    long newest = WINDOW + calls++ / CALLS_A_NEW_KEY;
    String key = Long.toString(newest - (long) Math.pow(WINDOW, random.nextDouble()));
    int node = random.nextInt(NODES);
    CorralCache<Product> cache = caches.get(node);
    int dice = random.nextInt(1000);
    if (dice < 50) {
      return ledger.edit(key, () -> cache.invalidate(key));
    } else if (dice < 100) {
      return ledger.update(cache, key);
    } else if (dice == 100) {
      return ledger.edit(key, () -> nodes.get(node).corral().invalidateTag(Ledger.brand(key)));
    }
    return ledger.read(cache, key);
  }
}
