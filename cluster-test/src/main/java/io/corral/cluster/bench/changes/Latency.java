package io.corral.cluster.bench.changes;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.verdict;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;
import static java.util.Objects.requireNonNull;

import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Times a commit until its invalidation is confirmed on three nodes, over a {@link BareReader}.
 *
 * <p>Every time counts from just before the writer sends {@code COMMIT}, on the clock that Linux
 * shares between processes. The commit's return would not do, as a slot's reader may see it first.
 * The stream competes for the cores with a bare reader of the same commit, so that is also timed on
 * a table which the stream does not follow. The goal is against the quicker of the two.
 */
final class Latency {
  private static final int WARM_UPS = 100;
  private static final int COMMITS = 300;
  private static final double GOAL = 3;

  private enum Figure {
    RETURNED("The writer has its answer"),
    BARE("A bare reader sees it"),
    BARE_ALONE("A bare reader sees one that the stream skips"),
    STREAM("Confirmed through the stream"),
    BARRIER("A barrier, from its call after a commit"),
    OUTBOX("Confirmed through the outbox");

    final String title;

    Figure(String title) {
      this.title = title;
    }
  }

  private record Commit(long sent, long returned) {
    double until(long time) {
      return (time - sent) / 1e6;
    }
  }

  private final ChangeRig rig;
  private final BareReader bare;
  private final Connection streamed;
  private final Connection relayed;
  private final Random random = new Random(1);
  private int id;

  private Latency(ChangeRig rig, BareReader bare, Connection streamed, Connection relayed) {
    this.rig = rig;
    this.bare = bare;
    this.streamed = streamed;
    this.relayed = relayed;
  }

  static boolean run(Run run, ChangeRig rig) throws SQLException {
    List<Map<Figure, Double>> rounds = new ArrayList<>();
    try (BareReader bare = new BareReader(rig.streamed);
        Connection streamed = Jdbc.forWriting(rig.streamed);
        Connection relayed = Jdbc.forWriting(rig.outbox.postgres())) {
      ChangeRig.call(rig.reader, "/listen");
      Latency latency = new Latency(rig, bare, streamed, relayed);
      for (int round = -run.scaled(WARM_UPS); round < run.scaled(COMMITS); round++) {
        Map<Figure, Double> millis = latency.round();
        if (round >= 0) {
          rounds.add(millis);
        }
      }
      ChangeRig.call(rig.reader, "/unlisten");
    }
    rig.requireSameReader();
    return report(rounds);
  }

  private Map<Figure, Double> round() throws SQLException {
    Map<Figure, Double> millis = new EnumMap<>(Figure.class);
    Future<Long> seen = bare.expect();
    Future<Long> confirmed = watchNext(ChangeNode.STREAMED);
    Commit commit = edit(streamed, "public");
    millis.put(Figure.RETURNED, commit.until(commit.returned()));
    millis.put(Figure.STREAM, commit.until(Wait.result(confirmed)));
    millis.put(Figure.BARE, commit.until(Wait.result(seen)));
    requireFresh(ChangeNode.STREAMED);

    seen = bare.expect();
    millis.put(Figure.BARE_ALONE, edit(streamed, ChangeRig.PLAIN).until(Wait.result(seen)));

    seen = bare.expect();
    edit(streamed, "public");
    millis.put(Figure.BARRIER, Wait.result(rig.barrier()));
    Wait.result(seen);

    confirmed = watchNext(ChangeNode.RELAYED);
    millis.put(Figure.OUTBOX, edit(relayed, "public").until(Wait.result(confirmed)));
    requireFresh(ChangeNode.RELAYED);
    return millis;
  }

  /** Has all nodes cache another product, and gives the time at which that is invalidated. */
  private Future<Long> watchNext(String cache) {
    id++;
    rig.trio.callAll("/price" + keyIn(cache));
    return rig.reader
        .get("/confirmed" + keyIn(cache))
        .map(reply -> Long.valueOf(reply.body().toString()));
  }

  private Commit edit(Connection writer, String schema) throws SQLException {
    Jdbc.run(writer, "UPDATE %s.products SET price = -1 WHERE id = %d".formatted(schema, id));
    // So that each commit finds the nodes idle, and the relay at any point of its polls.
    Wait.pass(Duration.ofMillis(5 + random.nextInt(25)));
    long sent = System.nanoTime();
    writer.commit();
    return new Commit(sent, System.nanoTime());
  }

  private void requireFresh(String cache) {
    List<Integer> prices = rig.trio.callAll("/price" + keyIn(cache), Integer.class);
    if (prices.stream().anyMatch(price -> price != -1)) {
      throw new IllegalStateException(
          "a node serves an old price after its confirmation: " + prices);
    }
  }

  private String keyIn(String cache) {
    return "?cache=" + cache + "&key=" + id;
  }

  private static boolean report(List<Map<Figure, Double>> rounds) {
    double floor =
        Math.min(sample(rounds, Figure.BARE).median(), sample(rounds, Figure.BARE_ALONE).median());
    MarkdownTable table =
        new MarkdownTable("ms from sending COMMIT", "Median", "p95", "Slowest", "Of the floor");
    for (Figure figure : Figure.values()) {
      Sample millis = sample(rounds, figure);
      table.row(
          figure.title,
          Stream.of(millis.median(), millis.percentile(95), millis.most(), millis.median() / floor)
              .map(MarkdownTable::decimal)
              .toList());
    }
    table.print();
    double ratio = sample(rounds, Figure.STREAM).median() / floor;
    System.out.printf(
        "The stream over the quicker bare reader is %s. Goal, at most %s: %s.%n%n",
        decimal(ratio), whole(GOAL), verdict(ratio <= GOAL));
    return ratio <= GOAL;
  }

  private static Sample sample(List<Map<Figure, Double>> rounds, Figure figure) {
    return new Sample(rounds.stream().map(round -> requireNonNull(round.get(figure))).toList());
  }
}
