package io.corral.cluster.bench.scale;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.CorralCache;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Rotation;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import io.vertx.redis.client.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Of the part {@code growth}: more entries, and larger values.
 *
 * <p>For more entries, the loads and the Redis hits are one pass by 64 callers.
 */
public final class DataGrowth {
  private static final int CALLERS = 64;
  private static final long ROOMY = 2L << 30;
  private static final int SLICE = 50_000;

  /** What a cache of some size does. The first two are reads a second, and the others ns. */
  private record Speeds(double loads, double redisHits, Sample hit, Sample caffeine) {}

  private final Host host;
  private final Run run;
  private int caches;

  private DataGrowth(Host host, Run run) {
    this.host = host;
    this.run = run;
  }

  public static void run(Host host, Run run) {
    DataGrowth growth = new DataGrowth(host, run);
    growth.entries();
    growth.values();
  }

  private void entries() {
    int usual = run.scaled(100_000);
    speeds(usual, new Rotation(0, 1)); // The warm-up.
    Speeds few = speeds(usual, run.rounds());
    Speeds many = speeds(10 * usual, run.rounds());
    MarkdownTable table = new MarkdownTable("Entries", whole(usual), whole(10.0 * usual), "Ratio");
    table.row(
        "Loads a second", whole(few.loads), whole(many.loads), decimal(many.loads / few.loads));
    table.row(
        "Redis hits a second",
        whole(few.redisHits),
        whole(many.redisHits),
        decimal(many.redisHits / few.redisHits));
    table.row("ns a local hit", few.hit.spread(), many.hit.spread(), many.hit.over(few.hit));
    table.row(
        "ns a Caffeine hit",
        few.caffeine.spread(),
        many.caffeine.spread(),
        many.caffeine.over(few.caffeine));
    table.print();
  }

  private Speeds speeds(int entries, Rotation rounds) {
    String name = "cache" + caches++;
    double loads = readAll(Kind.RECORD, name, entries, "origin");
    List<String> keys = new ArrayList<>(IntStream.range(0, entries).mapToObj(Kind::key).toList());
    Readers.Pass caffeine = Readers.caffeine(keys);
    Collections.shuffle(keys, new Random(1));
    Readers readers = new Readers(keys, Duration.ofMillis(run.scaled(200)));
    try (Host.Node node = host.open()) {
      CorralCache<Kind.Item> cache = Kind.RECORD.declare(node.corral(), name, ROOMY);
      double redisHits = readAll(node, Kind.RECORD, cache, entries, "redis");
      Readers.Pass corral = Readers.corral(cache);
      List<Sample> hits =
          rounds.interleave(
              List.<DoubleSupplier>of(
                  () -> readers.run(1, corral).nanos(), () -> readers.run(1, caffeine).nanos()));
      return new Speeds(loads, redisHits, hits.get(0), hits.get(1));
    }
  }

  private void values() {
    MarkdownTable table =
        new MarkdownTable(
            "Value",
            "Loads a second",
            "Redis hits a second",
            "Bare `GET`s a second",
            "Hits over `GET`s");
    value(Kind.text("1 KB", 1 << 10), run.scaled(20_000), table);
    value(Kind.text("10 KB", 10 << 10), run.scaled(5000), table);
    value(Kind.text("1 MB", 1 << 20), run.scaled(100), table);
    table.print();
  }

  private void value(Kind<String> kind, int entries, MarkdownTable table) {
    String name = "cache" + caches++;
    double loads = readAll(kind, name, entries, "origin");
    host.rate(
        CALLERS,
        entries,
        i -> host.bare(Command.SET, Kind.key(i), kind.valueOf().apply(Kind.key(i))));
    IntFunction<Future<?>> get =
        i ->
            host.bare(Command.GET, Kind.key(i))
                .expecting(reply -> kind.valueOf().apply(Kind.key(i)).equals(reply.toString()));
    List<Sample> rates =
        run.rounds()
            .interleave(
                List.<DoubleSupplier>of(
                    () -> readAll(kind, name, entries, "redis"),
                    () -> host.rate(CALLERS, entries, get)));
    table.row(
        kind.name(),
        whole(loads),
        rates.get(0).spread(),
        rates.get(1).spread(),
        rates.get(0).over(rates.get(1)));
  }

  /** Reads each key once on a new node, and returns the reads a second. */
  private <V> double readAll(Kind<V> kind, String name, int entries, String source) {
    try (Host.Node node = host.open()) {
      return readAll(node, kind, kind.declare(node.corral(), name, ROOMY), entries, source);
    }
  }

  private <V> double readAll(
      Host.Node node, Kind<V> kind, CorralCache<V> cache, int entries, String source) {
    long start = System.nanoTime();
    for (int next = 0; next < entries; next += SLICE) {
      int from = next;
      host.rate(
          CALLERS, Math.min(SLICE, entries - from), i -> kind.read(cache, Kind.key(from + i)));
    }
    // A load does not wait for its entry to be stored, and the next node needs them all.
    Wait.result(node.corral().inspect(cache.name(), Kind.key(entries - 1)));
    double rate = entries * 1e9 / (System.nanoTime() - start);
    if (node.gets(source) < 0.99 * entries) {
      System.out.printf(
          "%s: only %d of %d reads came from %s, so the next table mixes sources.%n%n",
          kind.name(), node.gets(source), entries, source);
    }
    return rate;
  }
}
