package io.corral.cluster.bench.changes;

import static io.corral.cluster.bench.harness.MarkdownTable.decimal;
import static io.corral.cluster.bench.harness.MarkdownTable.verdict;
import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.changes.ChangeOptions;
import io.corral.cluster.bench.harness.MarkdownTable;
import io.corral.cluster.bench.harness.Rotation;
import io.corral.cluster.bench.harness.Run;
import io.corral.cluster.bench.harness.Sample;
import io.corral.cluster.bench.outbox.Pgbench;
import io.corral.testing.PostgresServer;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.function.DoubleSupplier;

/** What the stream costs pgbench's writers, and whether it keeps up with them. */
final class WritersCost {
  private static final int LONG_SECONDS = 20;
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

  /** A stream that keeps up has no backlog to work off. */
  private static final double MOST_BARRIER_MILLIS = 1000;

  private WritersCost() {}

  static boolean compare(Run run, ChangeRig rig) {
    PostgresServer outbox = rig.outbox.postgres();
    List<DoubleSupplier> turns =
        List.of(
            () -> measure(run, rig, outbox, ChangeRig.PLAIN),
            () -> measure(run, rig, outbox, "public"),
            () -> measure(run, rig, rig.streamed, "public"));
    List<Sample> rates = new Rotation(1, run.rounds().counted()).interleave(turns);
    List<String> titles = List.of("Nothing", "The outbox's trigger and relay", "The stream");
    MarkdownTable table =
        new MarkdownTable(Pgbench.WRITERS + " writers, with", "Commits a second", "Of nothing");
    for (int at = 0; at < titles.size(); at++) {
      Sample rate = rates.get(at);
      table.row(
          titles.get(at),
          rate.spread(),
          rate.eachOver(rates.get(0)).spread(MarkdownTable::decimal));
    }
    table.print();
    Sample ratios = rates.get(2).eachOver(rates.get(1));
    boolean met = ratios.median() > 1;
    System.out.printf(
        "The stream over the trigger is %s. Goal, above 1: %s.%n%n",
        ratios.spread(MarkdownTable::decimal), verdict(met));
    return met;
  }

  /** Writers that do not wait for the disk, which is the most that pgbench can write. */
  static boolean outrun(Run run, ChangeRig rig) {
    try (Psql psql = rig.streamed.psql()) {
      Wait.result(rig.barrier());
      psql.run("VACUUM; CHECKPOINT; ALTER ROLE postgres SET synchronous_commit = off;");
      Future<Double> writing =
          run.vertx()
              .executeBlocking(() -> Pgbench.rate(run, rig.streamed, "public", LONG_SECONDS));
      Future<Double> barrier = writing.compose(ended -> rig.barrier());
      long worst = 0;
      while (!barrier.isComplete()) {
        worst = Math.max(worst, ChangeRig.status(rig.other).streamLag().toMillis());
        Wait.pass(BETWEEN_LOOKS);
      }
      psql.run("ALTER ROLE postgres RESET synchronous_commit;");
      return report(Wait.result(writing), worst, Wait.result(barrier));
    }
  }

  private static boolean report(double rate, long worstLag, double barrier) {
    long maxLag = new ChangeOptions().getMaxLag().toMillis();
    boolean neverLate = worstLag < maxLag;
    boolean noBacklog = barrier < MOST_BARRIER_MILLIS;
    MarkdownTable table = new MarkdownTable("With synchronous_commit off", "Result", "Goal");
    table.row("Commits a second", whole(rate), "");
    table.row(
        "Worst lagMs, which includes the wait for a marker",
        whole((double) worstLag),
        "under maxLag: " + verdict(neverLate));
    table.row(
        "ms for a barrier just after",
        decimal(barrier),
        "under " + whole(MOST_BARRIER_MILLIS) + ": " + verdict(noBacklog));
    table.print();
    return neverLate && noBacklog;
  }

  /** No turn pays for the backlog of the one before. */
  private static double measure(Run run, ChangeRig rig, PostgresServer server, String schema) {
    try (Psql psql = server.psql()) {
      psql.run("VACUUM; CHECKPOINT;");
    }
    double rate = Pgbench.rate(run, server, schema, Pgbench.SECONDS);
    Wait.result(rig.barrier());
    try (Psql psql = rig.outbox.postgres().psql()) {
      Pgbench.awaitRelay(psql);
    }
    return rate;
  }
}
