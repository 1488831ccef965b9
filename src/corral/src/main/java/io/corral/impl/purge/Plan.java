package io.corral.impl.purge;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.coherence.View;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Which records one edge is owed a purge of. Each gets three: once it is confirmed, a second later,
 * and after the slowest response that may have been on its way. The records themselves stay in the
 * view, so a plan is a few positions however far behind it is.
 */
final class Plan {
  private static final long SECOND_PURGE = SECONDS.toNanos(1);

  /** Repeats that fall due within so much of each other go together. */
  private static final long GRAIN = MILLISECONDS.toNanos(100);

  /** An edge that is so far behind, by more than {@link #FEW_CALLS}, is emptied instead. */
  private static final long TOO_LATE = SECONDS.toNanos(60);

  /** About the longest that a record can be in the log and not yet confirmed. */
  private static final long CONFIRMATION = SECONDS.toNanos(10);

  private static final int FEW_CALLS = 10;
  private static final int MOST_EARLY = 10_000;

  /**
   * One call.
   *
   * @param soft whether all its records were
   * @param reaches for each round, the position that it brings that round to
   */
  record Purge(long[] scopes, boolean soft, long[] reaches) {
    boolean isFlush() {
      return scopes.length == 1 && scopes[0] == Scopes.ALL;
    }
  }

  private record Mark(long pos, long at) {}

  private static final class Round {
    /** Asked each time: a cache may be declared after purging has begun. */
    final LongSupplier delay;

    final Deque<Mark> marks = new ArrayDeque<>();
    long due;
    long done;

    Round(LongSupplier delay, long start) {
      this.delay = delay;
      this.due = start;
      this.done = start;
    }
  }

  private final View view;
  private final List<Round> rounds;
  private final Round first;

  /** Records that could not be confirmed. They get a purge in case it helps. */
  private final Set<Long> early = new LinkedHashSet<>();

  private long hurried;
  private boolean flushOwed;

  /**
   * Goes on after a position. If the view does not reach back to it, nobody knows what the edge has
   * missed, and it is emptied.
   */
  Plan(View view, long done, LongSupplier lastPurge, long now) {
    this.view = view;
    this.flushOwed = done < view.horizon();
    long start = flushOwed ? view.pos() : done;
    // Recent records may be unconfirmed, or racing a response, so the flush is not enough for them.
    while (flushOwed
        && start > view.horizon()
        && view.timeAt(start) > now - lastPurge.getAsLong() - CONFIRMATION) {
      start--;
    }
    this.first = new Round(() -> 0, start);
    this.rounds = List.of(first, new Round(() -> SECOND_PURGE, start), new Round(lastPurge, start));
  }

  /** Whether the view still has every record that is owed. */
  boolean fits(View current) {
    return view == current && done() >= view.horizon();
  }

  /** Where a successor would go on. */
  Stamp cursor() {
    return flushOwed ? Stamp.NONE : view.stampAt(done());
  }

  boolean hasUnconfirmed() {
    return view.pos() > first.due;
  }

  /** How many records have yet to have their first purge. */
  long backlog() {
    return view.pos() - first.done;
  }

  /** The age of the oldest of them. */
  long lag(long now) {
    return backlog() == 0 ? 0 : Math.max(0, now - view.timeAt(first.done + 1));
  }

  void onConfirmed(long pos, long now) {
    first.due = pos;
    for (Round repeat : rounds.subList(1, rounds.size())) {
      long at = Math.floorDiv(now + repeat.delay.getAsLong() + GRAIN - 1, GRAIN) * GRAIN;
      if (!repeat.marks.isEmpty() && repeat.marks.getLast().at == at) {
        repeat.marks.removeLast();
      }
      repeat.marks.add(new Mark(pos, at));
    }
  }

  void onUnconfirmed(long pos) {
    long from = Math.max(hurried, first.due);
    hurried = pos;
    purgeEarly(LongStream.rangeClosed(from + 1, pos).map(view::scopeAt).toArray());
  }

  void purgeEarly(long[] scopes) {
    Arrays.stream(scopes).limit(MOST_EARLY - early.size()).forEach(early::add);
  }

  /** The next call, with the first purges first, or null if none is due. */
  @Nullable Purge next(int most, long now) {
    for (Round round : rounds) {
      while (!round.marks.isEmpty() && round.marks.getFirst().at <= now) {
        round.due = round.marks.removeFirst().pos;
      }
    }
    if (flushOwed || (isLate(now) && !fitsIn(FEW_CALLS * most))) {
      return new Purge(new long[] {Scopes.ALL}, false, due());
    }
    return early.isEmpty() && rounds.stream().allMatch(round -> round.done >= round.due)
        ? null
        : gather(most);
  }

  void onPurged(Purge batch) {
    for (int i = 0; i < rounds.size(); i++) {
      rounds.get(i).done = batch.reaches[i];
    }
    flushOwed &= !batch.isFlush();
    for (long scope : batch.scopes) {
      early.remove(scope);
      early.remove(Scopes.soft(scope));
    }
  }

  /** Repeats count too: behind first purges that fill every call, they would never get a turn. */
  private boolean isLate(long now) {
    return rounds.stream()
        .anyMatch(
            round ->
                round.done < round.due
                    && now - view.timeAt(round.done + 1) - round.delay.getAsLong() > TOO_LATE);
  }

  /** Whether all that is due has no more scopes than that. */
  private boolean fitsIn(int scopes) {
    return Arrays.equals(gather(scopes).reaches, due());
  }

  private long[] due() {
    return rounds.stream().mapToLong(round -> round.due).toArray();
  }

  private Purge gather(int most) {
    Set<Long> scopes = new LinkedHashSet<>();
    boolean[] soft = {true};
    LongPredicate add =
        record -> {
          long scope = Scopes.isSoft(record) ? Scopes.soft(record) : record;
          boolean fits = scopes.size() < most || scopes.contains(scope);
          if (fits) {
            scopes.add(scope);
            soft[0] &= Scopes.isSoft(record);
          }
          return fits;
        };
    long[] reaches = new long[rounds.size()];
    for (int i = 0; i < reaches.length; i++) {
      reaches[i] = rounds.get(i).done;
      while (reaches[i] < rounds.get(i).due && add.test(view.scopeAt(reaches[i] + 1))) {
        reaches[i]++;
      }
    }
    for (long record : early) {
      if (!add.test(record)) {
        break;
      }
    }
    return new Purge(scopes.stream().mapToLong(Long::longValue).toArray(), soft[0], reaches);
  }

  private long done() {
    return rounds.stream().mapToLong(round -> round.done).min().orElseThrow();
  }
}
