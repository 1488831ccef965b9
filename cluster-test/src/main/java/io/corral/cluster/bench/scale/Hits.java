package io.corral.cluster.bench.scale;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.corral.Codec;
import io.corral.CorralCache;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Rotation;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.workload.SkewedKeys;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;

/**
 * The part {@code hits}: local hits on two threads, of a mutable value, and amid invalidations.
 *
 * <p>Threads read 10,000 skewed keys, and every read is a local hit. Only decoding and copying
 * allocate. Corral is given equal strings rather than those it stored, so unlike Caffeine it
 * compares their characters.
 */
public final class Hits {
  private static final int DISTINCT = 10_000;
  private static final List<String> KEYS = SkewedKeys.generate(1 << 16, DISTINCT);
  private static final long NANOS_AN_INVALIDATION = 1_000_000;

  private final Host host;
  private final Host.Node node;
  private final Readers readers;
  private final CorralCache<Kind.Item> items;
  private final CorralCache<Kind.Bean> beans;

  /** A row of the table. Beside the times, it keeps what its last round showed. */
  private final class Case implements DoubleSupplier {
    final String name;
    final int baseline;
    final Supplier<Readers.Cost> round;
    double bytes;
    double local = Double.NaN;

    Case(String name, int baseline, Supplier<Readers.Cost> round) {
      this.name = name;
      this.baseline = baseline;
      this.round = round;
    }

    @Override
    public double getAsDouble() {
      long hits = node.gets("local");
      long misses = misses();
      Readers.Cost cost = round.get();
      hits = node.gets("local") - hits;
      local = (double) hits / (hits + misses() - misses);
      bytes = cost.bytes();
      return cost.nanos();
    }
  }

  private Hits(Host host, Run run) {
    this.host = host;
    node = host.openCluster(1).get(0);
    readers = new Readers(KEYS, Duration.ofMillis(run.scaled(1000)));
    items = Kind.RECORD.declare(node.corral(), "item", 64 << 20);
    beans = Kind.MUTABLE.declare(node.corral(), "bean", 64 << 20);
  }

  public static void run(Host host, Run run) {
    new Hits(host, run).measure(run.rounds());
  }

  private void measure(Rotation rounds) {
    fill();
    Readers.Pass caffeine = Readers.caffeine(KEYS);
    Readers.Pass corral = Readers.corral(items);
    Readers.Pass decoding = decoding();
    List<Case> cases =
        List.of(
            new Case("Caffeine", 0, () -> readers.run(1, caffeine)),
            new Case("Corral", 0, () -> readers.run(1, corral)),
            new Case("Corral, 1,000 invalidations a second of other keys", 0, () -> amid(corral)),
            new Case("Caffeine, two threads", 3, () -> readers.run(2, caffeine)),
            new Case("Corral, two threads", 3, () -> readers.run(2, corral)),
            new Case("Caffeine of bytes, decoded for each read", 5, () -> readers.run(1, decoding)),
            new Case("Corral, a mutable value", 5, () -> readers.run(1, this::mutable)));
    List<Sample> times = rounds.interleave(cases);
    MarkdownTable table =
        new MarkdownTable(
            "Local reads",
            "ns a read on each thread",
            "Over the Caffeine above",
            "Bytes allocated",
            "Local hits");
    for (int i = 0; i < cases.size(); i++) {
      Case row = cases.get(i);
      table.row(
          row.name,
          times.get(i).spread(),
          times.get(i).over(times.get(row.baseline)),
          whole(row.bytes),
          row.baseline == i ? "" : decimal(100 * row.local) + "%");
    }
    table.print();
  }

  private long misses() {
    return node.gets("redis") + node.gets("origin");
  }

  private void fill() {
    host.rate(1000, DISTINCT, i -> Kind.RECORD.read(items, Integer.toString(i + 1)));
    host.rate(1000, DISTINCT, i -> Kind.MUTABLE.read(beans, Integer.toString(i + 1)));
  }

  private long mutable(String[] keys) {
    long cents = 0;
    for (String key : keys) {
      cents += Readers.valueOf(beans.get(key)).cents;
    }
    return cents;
  }

  private static Readers.Pass decoding() {
    Codec<Kind.Bean> codec = Kind.MUTABLE.codec();
    Cache<String, Buffer> cache = Caffeine.newBuilder().expireAfterWrite(Kind.TTL).build();
    KEYS.forEach(key -> cache.put(key, codec.encode(Kind.Bean.of(key))));
    return keys -> {
      long cents = 0;
      for (String key : keys) {
        cents += codec.decode(requireNonNull(cache.getIfPresent(key))).cents;
      }
      return cents;
    };
  }

  /** Reads while random other keys are invalidated. A late timer catches up. */
  private Readers.Cost amid(Readers.Pass pass) {
    SplittableRandom random = new SplittableRandom(1);
    Queue<Future<Void>> sent = new ConcurrentLinkedQueue<>();
    AtomicLong due = new AtomicLong(System.nanoTime());
    long timer =
        host.member(0)
            .setPeriodic(
                1,
                tick -> {
                  for (long now = System.nanoTime();
                      due.get() <= now;
                      due.addAndGet(NANOS_AN_INVALIDATION)) {
                    sent.add(
                        items.invalidate(
                            Integer.toString(DISTINCT + 1 + random.nextInt(DISTINCT))));
                  }
                });
    Readers.Cost cost = readers.run(1, pass);
    host.member(0).cancelTimer(timer);
    Wait.result(Future.all(List.copyOf(sent)));
    return cost;
  }
}
