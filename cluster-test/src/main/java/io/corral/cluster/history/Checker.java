package io.corral.cluster.history;

import io.corral.Source;
import io.corral.WriteMode;
import io.corral.cluster.history.Event.Barrier;
import io.corral.cluster.history.Event.Commit;
import io.corral.cluster.history.Event.Disturbance;
import io.corral.cluster.history.Event.Drain;
import io.corral.cluster.history.Event.Edit;
import io.corral.cluster.history.Event.FailedQuery;
import io.corral.cluster.history.Event.Failure;
import io.corral.cluster.history.Event.Load;
import io.corral.cluster.history.Event.Lookup;
import io.corral.cluster.history.Event.Outage;
import io.corral.cluster.history.Event.Read;
import io.corral.cluster.history.Event.Receipt;
import io.corral.cluster.history.Event.Write;
import io.corral.cluster.history.Violation.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * Judges a finished history. It knows nothing of how Corral works.
 *
 * <p>No read may be older than an invalidation or write that had succeeded when it began, or than a
 * commit whose outbox row was gone or after which a barrier had passed. Every accepted write must
 * reach the origin, unless a newer one does, and every outbox row must be relayed. No write may
 * reach the origin after a newer one of its key, unless it is a repeat or that one was {@code
 * UNCONFIRMED}. No node may have more than {@code maxConcurrentLoads} loads in the origin. After
 * each fault there must be hits, confirmed invalidations, writes and passed barriers. A query may
 * fail only while PostgreSQL is down.
 */
public final class Checker {
  /** The least that shows a cache at work: one that never hits or confirms is never stale. */
  public static final int LEAST_HITS = 100;

  public static final int LEAST_CONFIRMED = 5;

  private record Period(Kind kind, String when, LongPredicate counts) {}

  private final History history;
  private final boolean needsWrites;
  private final List<Violation> found = new ArrayList<>();

  private Checker(History history, boolean needsWrites) {
    this.history = history;
    this.needsWrites = needsWrites;
  }

  public static List<Violation> check(History history, int maxConcurrentLoads) {
    return new Checker(history, false).judge(maxConcurrentLoads);
  }

  /**
   * Also requires that write-through, write-behind, the outbox and the change stream were at work.
   */
  public static List<Violation> checkWithWrites(History history, int maxConcurrentLoads) {
    return new Checker(history, true).judge(maxConcurrentLoads);
  }

  private List<Violation> judge(int maxConcurrentLoads) {
    checkFresh();
    found.addAll(StockChecker.check(history));
    checkRelayed();
    checkCalls();
    checkQueries();
    checkLoads(maxConcurrentLoads);
    checkRecoveries();
    checkSubstance();
    return List.copyOf(found);
  }

  private void checkFresh() {
    Queue<Edit> coming =
        new ArrayDeque<>(
            Stream.<Edit>concat(history.all(Edit.class), history.changesBehindBarriers().stream())
                .filter(Edit::confirmed)
                .sorted(Comparator.comparingLong(Edit::ended))
                .toList());
    Map<String, Edit> newest = new HashMap<>();
    for (Read read : history.all(Read.class).toList()) {
      while (!coming.isEmpty() && coming.element().ended() < read.began()) {
        Edit write = coming.remove();
        newest.merge(write.key(), write, (a, b) -> a.revision() >= b.revision() ? a : b);
      }
      Edit owed = newest.get(read.key());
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

  private void checkRelayed() {
    history
        .all(Commit.class)
        .filter(commit -> !commit.confirmed())
        .forEach(
            commit ->
                report(
                    Kind.UNRELAYED_ROW,
                    "the row of revision "
                        + commit.revision()
                        + " of "
                        + commit.key()
                        + " stayed"));
  }

  private void checkCalls() {
    history
        .all(Failure.class)
        .forEach(
            call ->
                report(
                    Kind.FAILED_CALL, call.node() + " at " + call.began() + ": " + call.reason()));
  }

  private void checkQueries() {
    List<Outage> outages = history.all(Outage.class).toList();
    for (FailedQuery query : history.all(FailedQuery.class).toList()) {
      if (outages.stream()
          .noneMatch(down -> down.began() < query.ended() && query.began() < down.ended())) {
        report(Kind.FAILED_CALL, query.node() + " at " + query.began() + ": " + query.reason());
      }
    }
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
          time -> time > fault.ended() && time < next);
    }
  }

  private void checkSubstance() {
    requireWork(Kind.VACUOUS, "in the whole run", time -> true);
    if (history.all(Load.class).findAny().isEmpty()) {
      report(Kind.VACUOUS, "the origin recorded no load");
    }
    if (needsWrites && history.all(Drain.class).findAny().isEmpty()) {
      report(Kind.VACUOUS, "the queue of writes was never seen empty");
    }
  }

  private void requireWork(Kind kind, String when, LongPredicate counts) {
    Period period = new Period(kind, when, counts);
    require(period, LEAST_HITS, "local hits", history.localHits().map(Read::began));
    require(
        period, LEAST_CONFIRMED, "confirmed invalidations", history.confirmed().map(Write::began));
    if (needsWrites) {
      for (WriteMode mode : WriteMode.values()) {
        require(
            period,
            LEAST_CONFIRMED,
            "accepted writes " + mode,
            history.accepted(mode).map(Receipt::ended));
        require(
            period,
            LEAST_CONFIRMED,
            "reads of writes " + mode,
            history.lookups(mode).map(Lookup::ended));
      }
      require(period, LEAST_CONFIRMED, "relayed rows", history.relayed().map(Commit::ended));
      require(
          period, LEAST_CONFIRMED, "reads of commits", history.readsOfCommits().map(Read::began));
      require(period, LEAST_CONFIRMED, "passed barriers", history.passed().map(Barrier::began));
      require(
          period,
          LEAST_CONFIRMED,
          "local hits of changed rows",
          history.readsOfChanges().filter(read -> read.source() == Source.LOCAL).map(Read::began));
    }
  }

  private void require(Period period, int least, String what, Stream<Long> times) {
    long count = times.filter(period.counts()::test).limit(least).count();
    if (count < least) {
      report(period.kind(), "only " + count + " " + what + " " + period.when());
    }
  }

  private void report(Kind kind, String detail) {
    found.add(new Violation(kind, detail));
  }
}
