package io.corral.cluster.chaos;

import static java.util.stream.Collectors.joining;

import io.corral.WriteMode;
import io.corral.cluster.history.Event;
import io.corral.cluster.history.History;
import io.corral.cluster.history.Violation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The figures of any number of trials. */
final class Summary {
  private record Stock(long writes, long accepted, long reads) {
    static Stock of(History history, WriteMode mode) {
      return new Stock(
          history.all(Event.Offer.class).filter(offer -> offer.mode() == mode).count(),
          history.accepted(mode).count(),
          history.lookups(mode).count());
    }

    Stock plus(Stock more) {
      return new Stock(writes + more.writes, accepted + more.accepted, reads + more.reads);
    }

    @Override
    public String toString() {
      return "%,d writes, of which %,d accepted; %,d reads".formatted(writes, accepted, reads);
    }
  }

  private final Map<String, Integer> faults = new TreeMap<>();
  private final List<Duration> whileFrozen = new ArrayList<>();
  private final Map<WriteMode, Stock> stock = new EnumMap<>(WriteMode.class);
  private long reads;
  private long localHits;
  private long writes;
  private long confirmed;
  private long commits;
  private long relayed;
  private long changes;
  private long barriers;
  private long passed;
  private long readsOfChanges;
  private long failedQueries;
  private long staleReads;
  private long lost;
  private long reordered;
  private long failedCalls;
  private int peakLoads;

  Summary add(History history, List<Violation> violations) {
    history.all(Event.Disturbance.class).forEach(one -> faults.merge(one.fault(), 1, Integer::sum));
    for (Fault freeze : List.of(Fault.FREEZE, Fault.FREEZE_READER)) {
      history.slowestConfirmationDuring(freeze.label()).ifPresent(whileFrozen::add);
    }
    reads += history.all(Event.Read.class).count();
    localHits += history.localHits().count();
    writes += history.all(Event.Write.class).count();
    confirmed += history.confirmed().count();
    for (WriteMode mode : WriteMode.values()) {
      stock.merge(mode, Stock.of(history, mode), Stock::plus);
    }
    commits += history.all(Event.Commit.class).count();
    relayed += history.relayed().count();
    changes += history.all(Event.Change.class).map(Event::began).distinct().count();
    barriers += history.all(Event.Barrier.class).count();
    passed += history.passed().count();
    readsOfChanges += history.readsOfChanges().count();
    failedQueries += history.all(Event.FailedQuery.class).count();
    staleReads += count(violations, Violation.Kind.STALE_READ);
    lost += count(violations, Violation.Kind.LOST_WRITE);
    reordered += count(violations, Violation.Kind.REORDERED_WRITE);
    failedCalls += history.all(Event.Failure.class).count();
    peakLoads = history.peakLoads().values().stream().reduce(peakLoads, Math::max);
    return this;
  }

  private static long count(List<Violation> violations, Violation.Kind kind) {
    return violations.stream().filter(one -> one.kind() == kind).count();
  }

  @Override
  public String toString() {
    return """
          Faults: %,d (%s)
          Reads: %,d, of which %,d local hits
          Invalidations and updates: %,d, of which %,d confirmed
          Write-through: %s
          Write-behind: %s
          Outbox: %,d rows, of which %,d relayed
          Change stream: %,d commits; %,d barriers, of which %,d passed; %,d reads; %,d failed queries
          Stale reads: %,d; lost writes: %,d; reordered writes: %,d
          Failed calls: %,d
          Most loads at once from one node: %d, of %d allowed
          Slowest confirmed invalidation while a node was frozen: %s
        """
        .formatted(
            faults.values().stream().mapToInt(count -> count).sum(),
            faults.entrySet().stream()
                .map(fault -> fault.getKey() + " " + fault.getValue())
                .collect(joining(", ")),
            reads,
            localHits,
            writes,
            confirmed,
            stock.get(WriteMode.THROUGH),
            stock.get(WriteMode.BEHIND),
            commits,
            relayed,
            changes,
            barriers,
            passed,
            readsOfChanges,
            failedQueries,
            staleReads,
            lost,
            reordered,
            failedCalls,
            peakLoads,
            Trial.MAX_CONCURRENT_LOADS,
            whileFrozen.stream()
                .max(Duration::compareTo)
                .map(slowest -> slowest.toMillis() + " ms (the goal is a lease and a second: 3000)")
                .orElse("none was frozen"));
  }
}
