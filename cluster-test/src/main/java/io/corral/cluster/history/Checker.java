package io.corral.cluster.history;

import io.corral.cluster.history.Event.Disturbance;
import io.corral.cluster.history.Event.Failure;
import io.corral.cluster.history.Event.Load;
import io.corral.cluster.history.Event.Read;
import io.corral.cluster.history.Event.Write;
import io.corral.cluster.history.Violation.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Predicate;

/** Judges a finished history. It knows nothing of how Corral works. */
public final class Checker {
  /** The least that shows a cache at work: one that never hits or confirms is never stale. */
  public static final int LEAST_HITS = 100;

  public static final int LEAST_CONFIRMED = 5;

  private final History history;
  private final List<Violation> found = new ArrayList<>();

  private Checker(History history) {
    this.history = history;
  }

  public static List<Violation> check(History history, int maxConcurrentLoads) {
    Checker checker = new Checker(history);
    checker.checkFresh();
    checker.checkCalls();
    checker.checkLoads(maxConcurrentLoads);
    checker.checkRecoveries();
    checker.checkSubstance();
    return List.copyOf(checker.found);
  }

  private void checkFresh() {
    Queue<Write> coming =
        new ArrayDeque<>(
            history.confirmed().sorted(Comparator.comparingLong(Write::ended)).toList());
    Map<String, Write> newest = new HashMap<>();
    for (Read read : history.all(Read.class).toList()) {
      while (!coming.isEmpty() && coming.element().ended() < read.began()) {
        Write write = coming.remove();
        newest.merge(write.key(), write, (a, b) -> a.revision() >= b.revision() ? a : b);
      }
      Write owed = newest.get(read.key());
      if (owed != null && read.revision() < owed.revision()) {
        report(
            Kind.STALE_READ,
            "%s read revision %d of %s from %s at %d, %.1f ms after %s had confirmed revision %d"
                .formatted(
                    read.node(),
                    read.revision(),
                    read.key(),
                    read.source(),
                    read.began(),
                    (read.began() - owed.ended()) / 1e6,
                    owed.node(),
                    owed.revision()));
      }
    }
  }

  private void checkCalls() {
    history
        .all(Failure.class)
        .forEach(
            call ->
                report(
                    Kind.FAILED_CALL, call.node() + " at " + call.began() + ": " + call.reason()));
  }

  private void checkLoads(int limit) {
    history
        .peakLoads()
        .forEach(
            (node, peak) -> {
              if (peak > limit) {
                report(Kind.TOO_MANY_LOADS, node + " ran " + peak + " at once, not " + limit);
              }
            });
  }

  private void checkRecoveries() {
    List<Disturbance> faults = history.all(Disturbance.class).toList();
    for (int i = 0; i < faults.size(); i++) {
      Disturbance fault = faults.get(i);
      long next = i + 1 < faults.size() ? faults.get(i + 1).began() : Long.MAX_VALUE;
      requireWork(
          Kind.NO_RECOVERY,
          "after " + fault.fault() + " at " + fault.began(),
          event -> event.began() > fault.ended() && event.began() < next);
    }
  }

  private void checkSubstance() {
    requireWork(Kind.VACUOUS, "in the whole run", event -> true);
    if (history.all(Load.class).findAny().isEmpty()) {
      report(Kind.VACUOUS, "the origin recorded no load");
    }
  }

  private void requireWork(Kind kind, String when, Predicate<Event> counts) {
    long hits = history.localHits().filter(counts).limit(LEAST_HITS).count();
    long confirmed = history.confirmed().filter(counts).limit(LEAST_CONFIRMED).count();
    if (hits < LEAST_HITS) {
      report(kind, "only " + hits + " local hits " + when);
    }
    if (confirmed < LEAST_CONFIRMED) {
      report(kind, "only " + confirmed + " confirmed invalidations " + when);
    }
  }

  private void report(Kind kind, String detail) {
    found.add(new Violation(kind, detail));
  }
}
