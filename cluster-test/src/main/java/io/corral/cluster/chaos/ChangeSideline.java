package io.corral.cluster.chaos;

import static java.util.Objects.requireNonNull;

import io.corral.cluster.changes.ItemEditor;
import io.corral.cluster.changes.ItemTable;
import io.corral.cluster.history.Checker;
import io.corral.cluster.history.Journal;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.programs.Progress;
import io.corral.testing.PostgresServer;
import io.corral.testing.Wait;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Edits in PostgreSQL with barriers, readers on every node, and a change stream on all but one. */
final class ChangeSideline implements Sideline {
  /** So that one is left to take over. */
  private static final int LEAST_STREAMS = 2;

  private static final int MORE_HITS = 50;

  private final PostgresServer postgres;
  private final Journal journal;
  private final List<Program> busy = new ArrayList<>();
  private final List<Program> following = new ArrayList<>();
  private @Nullable ItemEditor editor;

  ChangeSideline(PostgresServer postgres, Journal journal) {
    this.postgres = postgres;
    this.journal = journal;
    ItemTable.create(postgres);
  }

  @Override
  public void start(List<Program> nodes, Path history, Random random) {
    busy.retainAll(nodes);
    following.retainAll(nodes);
    String server =
        "url=%s&password=%s".formatted(Endpoint.segment(postgres.url()), postgres.password());
    for (Program node : nodes) {
      if (!busy.contains(node)) {
        node.call(
            "/items/start?%s&seed=%d&history=%s"
                .formatted(server, random.nextLong(), Endpoint.segment(history.toString())));
        if (following.size() < LEAST_STREAMS || following.size() < busy.size()) {
          node.call("/items/follow?" + server);
          following.add(node);
        }
        busy.add(node);
      }
    }
    if (editor == null) {
      // A node that has heard of no stream has nothing to wait for at a barrier.
      Wait.until(
          "every node has heard of the stream",
          () -> busy.stream().allMatch(node -> node.status().slotReader() != null));
      editor = new ItemEditor(postgres, busy, journal, random.nextLong());
    } else {
      editor.setNodes(busy);
    }
  }

  @Override
  public Runnable expectWork() {
    return expectWork(busy);
  }

  /** Returns a wait until these nodes have passed more barriers, and then had more hits. */
  Runnable expectWork(List<Program> nodes) {
    ItemEditor running = requireNonNull(editor);
    // The checker does not count those that are under way, one a node.
    long passed = sum(nodes, Progress::confirmed) + Checker.LEAST_CONFIRMED + nodes.size();
    return () -> {
      Wait.until(
          "the traffic has passed more barriers",
          () -> {
            running.requireRunning();
            return sum(nodes, Progress::confirmed) >= passed;
          });
      long hits = sum(nodes, Progress::localHits) + MORE_HITS;
      Wait.until("the items have had more hits", () -> sum(nodes, Progress::localHits) >= hits);
    };
  }

  @Override
  public void stop() {
    requireNonNull(editor).finish();
    editor = null;
    busy.forEach(node -> node.call("/items/stop"));
    busy.clear();
    following.clear();
  }

  /** Waits until one of these nodes says that it reads the slot, and returns it. */
  static Program readerAmong(List<Program> nodes) {
    List<Program> readers = new ArrayList<>();
    Wait.until(
        "a node reads the slot",
        () -> readers.addAll(nodes.stream().filter(node -> node.status().readsTheSlot()).toList()));
    return readers.get(0);
  }

  private static long sum(List<Program> nodes, ToLongFunction<Progress> count) {
    return nodes.stream().map(node -> node.progress("/items/progress")).mapToLong(count).sum();
  }
}
