package io.corral.cluster.chaos;

import static java.util.stream.Collectors.joining;

import io.corral.cluster.history.Event;
import io.corral.cluster.history.History;
import io.corral.cluster.history.Violation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The figures of any number of trials. */
final class Summary {
  private final Map<String, Integer> faults = new TreeMap<>();
  private final List<Duration> whileFrozen = new ArrayList<>();
  private long reads;
  private long localHits;
  private long writes;
  private long confirmed;
  private long staleReads;
  private long failedCalls;
  private int peakLoads;

  Summary add(History history, List<Violation> violations) {
    history.all(Event.Disturbance.class).forEach(one -> faults.merge(one.fault(), 1, Integer::sum));
    history.slowestConfirmationDuring(Fault.FREEZE.label()).ifPresent(whileFrozen::add);
    reads += history.all(Event.Read.class).count();
    localHits += history.localHits().count();
    writes += history.all(Event.Write.class).count();
    confirmed += history.confirmed().count();
    staleReads +=
        violations.stream().filter(one -> one.kind() == Violation.Kind.STALE_READ).count();
    failedCalls += history.all(Event.Failure.class).count();
    peakLoads = history.peakLoads().values().stream().reduce(peakLoads, Math::max);
    return this;
  }

  @Override
  public String toString() {
    return """
          Faults: %,d (%s)
          Reads: %,d, of which %,d local hits and %,d stale
          Invalidations: %,d, of which %,d confirmed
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
            staleReads,
            writes,
            confirmed,
            failedCalls,
            peakLoads,
            Trial.MAX_CONCURRENT_LOADS,
            whileFrozen.stream()
                .max(Duration::compareTo)
                .map(slowest -> slowest.toMillis() + " ms (the goal is a lease and a second: 3000)")
                .orElse("none was frozen"));
  }
}
