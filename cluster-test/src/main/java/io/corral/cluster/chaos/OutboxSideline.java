package io.corral.cluster.chaos;

import static java.util.Objects.requireNonNull;

import io.corral.cluster.history.Checker;
import io.corral.cluster.history.Journal;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.outbox.PriceEditor;
import io.corral.cluster.outbox.PriceTable;
import io.corral.testing.Wait;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Edits in PostgreSQL, with a relay and readers on every node. */
final class OutboxSideline implements Sideline {
  private static final int MORE_READS = 50;

  private final PriceTable prices;
  private final Journal journal;
  private final List<Program> busy = new ArrayList<>();
  private @Nullable PriceEditor editor;

  OutboxSideline(PriceTable prices, Journal journal) {
    this.prices = prices;
    this.journal = journal;
  }

  @Override
  public void start(List<Program> nodes, Path history, Random random) {
    busy.retainAll(nodes);
    for (Program node : nodes) {
      if (!busy.contains(node)) {
        node.call(
            "/prices/start?url=%s&password=%s&port=%d&seed=%d&history=%s"
                .formatted(
                    Endpoint.segment(prices.postgres().url()),
                    prices.postgres().password(),
                    prices.originPort(),
                    random.nextLong(),
                    Endpoint.segment(history.toString())));
        busy.add(node);
      }
    }
    if (editor == null) {
      editor = new PriceEditor(prices.postgres().psql(), journal);
    }
  }

  @Override
  public Runnable expectWork() {
    PriceEditor running = requireNonNull(editor);
    // So many edits have reached every product, and so every read is judged.
    long relayed = Math.max(PriceTable.PRODUCTS, running.relayed() + Checker.LEAST_CONFIRMED);
    long reads = reads() + MORE_READS;
    return () ->
        Wait.until(
            "the traffic has had more reads and relayed rows",
            () -> running.relayed() >= relayed && reads() >= reads);
  }

  /** Its editor could not tell whether a commit that an outage cuts short has left a row. */
  @Override
  public boolean sitsOut(Fault fault) {
    return fault.endsPostgres();
  }

  @Override
  public void stop() {
    requireNonNull(editor).finish();
    editor = null;
    busy.forEach(node -> node.call("/prices/stop"));
    busy.clear();
  }

  private long reads() {
    return busy.stream().mapToLong(node -> node.progress("/prices/progress").reads()).sum();
  }
}
