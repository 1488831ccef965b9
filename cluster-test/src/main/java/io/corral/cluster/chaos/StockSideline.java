package io.corral.cluster.chaos;

import io.corral.WriteMode;
import io.corral.cluster.history.Checker;
import io.corral.cluster.history.Journal;
import io.corral.cluster.nodes.Cluster;
import io.corral.cluster.nodes.Program;
import io.corral.cluster.nodes.Stocks;
import io.corral.cluster.programs.Progress;
import io.corral.testing.Wait;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;

/** Puts, removals and reads of a cache that writes through or behind. */
final class StockSideline implements Sideline {
  private final Stocks stocks;
  private final WriteMode mode;
  private final Journal journal;
  private final List<Program> busy = new ArrayList<>();

  StockSideline(Cluster cluster, WriteMode mode, Journal journal) {
    this.stocks = new Stocks(cluster);
    this.mode = mode;
    this.journal = journal;
  }

  @Override
  public void start(List<Program> nodes, Path history, Random random) {
    if (mode == WriteMode.BEHIND) {
      stocks.prepareRedis();
    }
    busy.retainAll(nodes);
    for (Program node : nodes) {
      if (!busy.contains(node)) {
        stocks.open(node, mode, history);
        // The checker takes every key to start absent, so no two histories may share one.
        node.call(
            "/stock/start?mode=%s&seed=%d&prefix=%s"
                .formatted(mode, random.nextLong(), history.getFileName()));
        busy.add(node);
      }
    }
  }

  @Override
  public Runnable expectWork() {
    long reads = sum(Progress::reads) + Checker.LEAST_CONFIRMED;
    long accepted = sum(Progress::confirmed) + Checker.LEAST_CONFIRMED;
    return () ->
        Wait.until(
            "the traffic has had more reads and accepted writes " + mode,
            () -> sum(Progress::confirmed) >= accepted && sum(Progress::reads) >= reads);
  }

  @Override
  public boolean sitsOut(Fault fault) {
    return mode == WriteMode.BEHIND && fault.destroysData();
  }

  @Override
  public void stop() {
    busy.forEach(node -> stocks.close(node, mode));
    busy.clear();
    if (mode == WriteMode.BEHIND) {
      stocks.awaitDrained(journal);
    }
  }

  private long sum(ToLongFunction<Progress> count) {
    return busy.stream()
        .map(node -> node.progress("/stock/progress?mode=" + mode))
        .mapToLong(count)
        .sum();
  }
}
