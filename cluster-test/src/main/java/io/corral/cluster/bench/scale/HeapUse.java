package io.corral.cluster.bench.scale;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.CorralCache;
import io.corral.cluster.bench.contenders.Moment;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.testing.Wait;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * The part {@code heap}: what an entry really takes, and how true {@code localMaxSize} is.
 *
 * <p>Entries with the same tags share their cost.
 *
 * <p>It counts live bytes after a full collection, for 50,000 entries with keys of 49 bytes, once a
 * sweep has dropped the bytes that nothing has read.
 */
public final class HeapUse {
  private static final int CALLERS = 32;
  private static final long MB = 1 << 20;
  private static final long SWEEP_MICROS = 6_000_000;

  /** Read before the first census, so that a cache's fixed costs are not put on its entries. */
  private static final int FIRST = 3000;

  /** The heap that more entries took, and what the local tier counted for them. */
  private record Fill(Census grown, double counted) {}

  /** The heap of a value's two forms. */
  private record Parts(long encoded, long decoded) {}

  private final Host host;
  private final int entries;
  private final long limit;
  private final MarkdownTable sizes =
      new MarkdownTable(
          "Bytes an entry",
          "Heap",
          "Key",
          "Value, encoded",
          "Value, decoded",
          "Beyond the key and the decoded value",
          "Counted for `localMaxSize`");
  private final MarkdownTable classes =
      new MarkdownTable("A loaded record's entry, by class", "Bytes");
  private final MarkdownTable limits =
      new MarkdownTable("A full local tier", "Entries", "Heap, KB", "Heap over `localMaxSize`");
  private int caches;

  private HeapUse(Host host, boolean quick) {
    this.host = host;
    this.entries = quick ? 10_000 : 50_000;
    this.limit = (quick ? 4 : 16) * MB;
  }

  public static void run(Host host, Run run) {
    new HeapUse(host, run.quick()).measure();
  }

  private void measure() {
    List<Kind<?>> kinds =
        List.of(Kind.text("String of 100 bytes", 100), Kind.RECORD, Kind.MUTABLE, Kind.TAGGED);
    long key = Census.sizeOf(Kind::key);
    // Before any node has run, whose remains would be freed between two censuses.
    List<Parts> parts = kinds.stream().map(HeapUse::parts).toList();
    for (int i = 0; i < kinds.size(); i++) {
      weigh(kinds.get(i), key, parts.get(i));
    }
    sizes.print();
    classes.print();
    kinds.forEach(this::overfill);
    overfill(Kind.text("String of 10 KB", 10_240));
    limits.print();
  }

  private static <V> Parts parts(Kind<V> kind) {
    IntFunction<V> value = i -> kind.valueOf().apply(Kind.key(i));
    return new Parts(
        Census.sizeOf(i -> kind.codec().encode(value.apply(i)).getBytes()),
        Census.sizeOf(value::apply));
  }

  private <V> void weigh(Kind<V> kind, long key, Parts parts) {
    long encoded = parts.encoded;
    long decoded = parts.decoded;
    String cache = "cache" + caches++;
    for (String source : List.of("origin", "redis")) {
      Fill fill = fill(kind, cache, source);
      double heap = (double) fill.grown.total() / entries;
      sizes.row(
          kind.name() + (source.equals("origin") ? ", loaded" : ", from Redis"),
          whole(heap),
          whole((double) key),
          whole((double) encoded),
          whole((double) decoded),
          whole(heap - key - decoded),
          whole(fill.counted / entries));
      if (kind.equals(Kind.RECORD) && source.equals("origin")) {
        fill.grown.byClass().entrySet().stream()
            .filter(type -> type.getValue() >= 2L * entries)
            .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
            .forEach(
                type ->
                    classes.row(
                        "`" + type.getKey() + "`", whole((double) type.getValue() / entries)));
      }
    }
  }

  private <V> Fill fill(Kind<V> kind, String name, String source) {
    try (Host.Node node = host.open()) {
      CorralCache<V> cache = kind.declare(node.corral(), name, 1024 * MB);
      read(kind, cache, 0, FIRST);
      awaitSweep();
      double counted = node.gauge("corral.local.bytes");
      Census before = Census.take();
      read(kind, cache, FIRST, entries);
      awaitSweep();
      Census grown = Census.take().minus(before);
      double held = node.gauge("corral.local.entries");
      if (Math.min(held, (double) node.gets(source)) < 0.99 * (FIRST + entries)) {
        throw new IllegalStateException(
            "of %d keys, %d came from %s and %.0f are held; try a quieter machine"
                .formatted(FIRST + entries, node.gets(source), source, held));
      }
      return new Fill(grown, node.gauge("corral.local.bytes") - counted);
    }
  }

  private static void awaitSweep() {
    Moment.await(Moment.now() + SWEEP_MICROS);
  }

  /** Reads until the tier has evicted half as many entries as it holds. */
  private <V> void overfill(Kind<V> kind) {
    try (Host.Node node = host.open()) {
      CorralCache<V> cache = kind.declare(node.corral(), "cache" + caches++, limit);
      read(kind, cache, 0, 1);
      Census before = Census.take();
      int step = 500;
      for (int next = 1; next <= 1.5 * node.gauge("corral.local.entries"); next += step) {
        read(kind, cache, next, step);
      }
      Wait.until("the tier has shrunk", () -> node.gauge("corral.local.bytes") <= limit);
      double heap = (double) Census.take().minus(before).total();
      limits.row(
          kind.name() + ", " + limit / MB + "MB",
          whole(node.gauge("corral.local.entries")),
          whole(heap / 1024),
          decimal(heap / limit));
    }
  }

  /** Each key twice, so that every entry has also been hit. */
  private <V> void read(Kind<V> kind, CorralCache<V> cache, int from, int count) {
    Wait.result(
        ClosedLoop.count(
            host.context(0),
            CALLERS,
            count,
            i ->
                kind.read(cache, Kind.key(from + i))
                    .compose(first -> kind.read(cache, Kind.key(from + i)))));
  }
}
