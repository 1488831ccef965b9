package io.corral.cluster.chaos;

import io.corral.cluster.history.Event;
import io.corral.cluster.history.Journal;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.outbox.PriceTable;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import java.util.List;

/** The faults that strike PostgreSQL, its slot, and the node that reads the slot. */
final class ChangeFaults {
  /** It tries again if a node that stands by takes the slot between the two steps. */
  private static final String DROP_SLOT =
      """
      DO $$ BEGIN LOOP BEGIN
        PERFORM pg_terminate_backend(active_pid, 1000) FROM pg_replication_slots WHERE active;
        PERFORM pg_drop_replication_slot('corral_%s');
        RETURN;
      EXCEPTION WHEN object_in_use THEN END; END LOOP; END $$;""";

  private final Trial trial;
  private final PriceTable database;
  private final ChangeSideline changes;
  private final Journal journal;

  ChangeFaults(Trial trial, PriceTable database, ChangeSideline changes, Journal journal) {
    this.trial = trial;
    this.database = database;
    this.changes = changes;
    this.journal = journal;
  }

  void killReader(Program reader) {
    List<Program> others = trial.allBut(reader);
    NodeFaults.kill(trial, reader);
    awaitTakeover(others);
  }

  void freezeReader(Program reader) {
    NodeFaults.freeze(trial, reader, () -> awaitTakeover(trial.allBut(reader)));
  }

  void stopPostgres() {
    outage(database.postgres()::stop);
  }

  /**
   * No commit that anyone has seen is undone, though the server does not sync: {@code
   * synchronous_commit} is on, and so the kernel has each one by then.
   */
  void crashPostgres() {
    int before = recoveries();
    outage(database.postgres()::crash);
    Evidence.require(recoveries() > before, "PostgreSQL did not have to recover");
  }

  /** Edits that no slot has kept are committed until a node has made a new one. */
  void loseSlot() {
    try (Psql psql = database.postgres().psql()) {
      psql.run(DROP_SLOT.formatted(Cluster.NAMESPACE));
      Wait.until(
          "a node reads a new slot",
          () -> psql.run("SELECT count(*) FROM pg_replication_slots WHERE active;").equals("1"));
    }
  }

  /** It lasts until every node counts the stream as late. */
  private void outage(Runnable end) {
    List<Program> nodes = trial.cluster().nodes();
    long began = System.nanoTime();
    end.run();
    Wait.until(
        "the stream is late on every node",
        () -> nodes.stream().allMatch(node -> node.status().isStreamLate()));
    trial.awaitExposure(nodes, nodes);
    database.startAgain();
    // Meanwhile the loads that met the outage end, with the reads that have joined them.
    changes.expectWork(nodes).run();
    journal.add(new Event.Outage("postgres", began, System.nanoTime()));
  }

  private void awaitTakeover(List<Program> others) {
    ChangeSideline.readerAmong(others);
    changes.expectWork(others).run();
  }

  private int recoveries() {
    return database.postgres().process().output().split("automatic recovery", -1).length;
  }
}
