package io.corral.cluster.changes;

import static io.vertx.core.Future.succeededFuture;

import io.corral.cluster.history.Event;
import io.corral.cluster.history.Journal;
import io.corral.cluster.nodes.Program;
import io.corral.testing.PostgresServer;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** On a thread of its own, commits edits of items, and after each has some node pass a barrier. */
public final class ItemEditor {
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final PostgresServer postgres;
  private final Journal journal;
  private final Random random;

  /**
   * Each node's last barrier. A node that is slow or frozen gets no second, and holds up nothing.
   */
  private final Map<Program, Future<?>> asked = new HashMap<>();

  private final CompletableFuture<Void> work;
  private volatile List<Program> nodes;
  private volatile boolean finishing;

  /** Starts at once. */
  public ItemEditor(PostgresServer postgres, List<Program> nodes, Journal journal, long seed) {
    this.postgres = postgres;
    this.nodes = List.copyOf(nodes);
    this.journal = journal;
    this.random = new Random(seed);
    this.work = CompletableFuture.runAsync(this::run, ItemEditor::inBackground);
  }

  public void setNodes(List<Program> nodes) {
    this.nodes = List.copyOf(nodes);
  }

  /** Throws if the editing has failed. */
  public void requireRunning() {
    work.getNow(null);
  }

  /** Stops editing, and waits for the barriers to end. */
  public void finish() {
    finishing = true;
    work.join();
  }

  private void run() {
    while (!finishing) {
      long began = System.nanoTime();
      try (Psql psql = postgres.psql()) {
        while (!finishing) {
          began = System.nanoTime();
          edit(psql, began);
          Wait.pass(PAUSE);
        }
      } catch (IllegalStateException | UncheckedIOException sessionEnded) {
        // It may have committed or not, so no read owes it anything.
        journal.add(new Event.FailedQuery("editor", began, System.nanoTime(), "" + sessionEnded));
        Wait.pass(PAUSE);
      }
    }
    asked.values().forEach(Wait::result);
  }

  private void edit(Psql psql, long began) {
    // Skewed, so that for some items no later edit soon hides one that was lost.
    int item = random.nextInt(1 + random.nextInt(ItemTable.ITEMS));
    Map<String, Integer> revisions = ItemTable.edit(psql, item, random.nextInt(2));
    long ended = System.nanoTime();
    revisions.forEach(
        (key, revision) -> journal.add(new Event.Change("editor", began, ended, key, revision)));
    List<Program> idle =
        nodes.stream()
            .filter(node -> asked.getOrDefault(node, succeededFuture()).isComplete())
            .toList();
    if (!idle.isEmpty()) {
      Program node = idle.get(random.nextInt(idle.size()));
      String command = "/items/barrier?key=" + String.join("&key=", revisions.keySet());
      // The node records how it ends, unless it is killed.
      asked.put(node, node.commands().get(command).otherwiseEmpty());
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work, "item-editor");
    thread.setDaemon(true);
    thread.start();
  }
}
