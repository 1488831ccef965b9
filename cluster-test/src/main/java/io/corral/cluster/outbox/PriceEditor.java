package io.corral.cluster.outbox;

import static java.util.Objects.requireNonNull;

import io.corral.cluster.history.Event.Commit;
import io.corral.cluster.history.Journal;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** Raises each price in turn, on a thread of its own, and records when each outbox row is gone. */
public final class PriceEditor {
  private static final Duration PAUSE = Duration.ofMillis(50);

  /** Prints the new price, and the id of the row that the trigger has inserted. */
  private static final String EDIT =
      """
      BEGIN;
      UPDATE products SET price = price + 1 WHERE id = %d RETURNING price;
      SELECT id FROM corral_outbox WHERE xmin = pg_current_xact_id()::xid;
      COMMIT;""";

  private record Pending(long began, int product, int price) {}

  private final Psql psql;
  private final Journal journal;
  private final Map<String, Pending> byRow = new HashMap<>();
  private final AtomicLong relayed = new AtomicLong();
  private final CompletableFuture<Void> work;
  private volatile boolean finishing;

  /** Starts at once. It closes the session when it has finished. */
  public PriceEditor(Psql psql, Journal journal) {
    this.psql = psql;
    this.journal = journal;
    this.work = CompletableFuture.runAsync(this::run, PriceEditor::inBackground);
  }

  /** How many rows it has seen gone. It throws if the editing has failed. */
  public long relayed() {
    work.getNow(null);
    return relayed.get();
  }

  /** Stops editing, and waits for its rows to go. Any that stay are recorded as unconfirmed. */
  public void finish() {
    finishing = true;
    work.join();
  }

  private void run() {
    try (psql) {
      for (int edits = 0; !finishing; edits++) {
        edit(1 + edits % PriceTable.PRODUCTS);
        Wait.pass(PAUSE);
        noteGoneRows();
      }
      long deadline = System.nanoTime() + Wait.TIMEOUT.toNanos();
      while (!byRow.isEmpty() && System.nanoTime() < deadline) {
        Wait.pass(PAUSE);
        noteGoneRows();
      }
      byRow.values().forEach(edit -> note(edit, false));
    }
  }

  private void edit(int product) {
    long began = System.nanoTime();
    List<String> lines = psql.run(EDIT.formatted(product)).lines().toList();
    byRow.put(lines.get(1), new Pending(began, product, Integer.parseInt(lines.get(0))));
  }

  private void noteGoneRows() {
    Set<String> left = Set.copyOf(psql.run("SELECT id FROM corral_outbox;").lines().toList());
    for (String row : List.copyOf(byRow.keySet())) {
      if (!left.contains(row)) {
        note(requireNonNull(byRow.remove(row)), true);
        relayed.incrementAndGet();
      }
    }
  }

  private void note(Pending edit, boolean gone) {
    journal.add(
        new Commit(
            "outbox", edit.began(), System.nanoTime(), "" + edit.product(), edit.price(), gone));
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "price-editor");
    thread.setDaemon(true);
    thread.start();
  }
}
