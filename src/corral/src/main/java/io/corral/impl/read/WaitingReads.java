package io.corral.impl.read;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.event.Caller;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Copy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * The reads that wait for one flight, in order of arrival. The first has started it. Some may be
 * answered before it lands: at their deadlines, or when an earlier load ends late. On the loop.
 */
final class WaitingReads {
  /** A hot key's deadlines are met in so many passes for each {@code softTimeout}. */
  private static final int PASSES = 16;

  private final Loop loop;
  private final Flight flight;
  private final long betweenPasses;
  private final BiPredicate<Read, Copy> answerOverdue;
  private final List<Read> reads = new ArrayList<>(2);
  private Loop.Timer timer = Loop.Timer.NONE;
  private long wakeAt = Caller.PATIENT;
  private boolean landed;

  /** With what answers a read from an old value, if it may, and says whether it did. */
  WaitingReads(Reading reading, Flight flight, BiPredicate<Read, Copy> answerOverdue) {
    this.loop = reading.loop();
    this.flight = flight;
    this.betweenPasses =
        Math.max(MILLISECONDS.toNanos(1), reading.options().getSoftTimeout().toNanos() / PASSES);
    this.answerOverdue = answerOverdue;
    flight.known().onSet(() -> reads.forEach(read -> wake(read.caller().deadline())));
  }

  void add(Read read) {
    reads.add(read);
    wake(read.caller().deadline());
  }

  List<Read> all() {
    return reads;
  }

  /** Returns the first read, and the others that have not left. */
  List<Read> onLanded() {
    landed = true;
    timer.cancel();
    return reads;
  }

  /** Offers each read an answer. Those that take it leave, since nothing pays for them any more. */
  void offer(Predicate<Read> answer) {
    Read starter = reads.get(0);
    Set<Read> answered = new HashSet<>();
    // An answer may let a waiting loader go on, and even land this flight.
    for (Read read : List.copyOf(reads)) {
      read.caller().span().link(flight.span());
      // A loader that ends with its call needs that call to stay.
      boolean mayLeave = read != starter || !read.origin().isPerCall();
      if (mayLeave && !read.isOver() && answer.test(read) && read != starter) {
        answered.add(read);
      }
    }
    reads.removeIf(answered::contains);
  }

  private void wake(long at) {
    if (at < wakeAt && !landed && flight.known().best() != null) {
      timer.cancel();
      wakeAt = at;
      timer = loop.schedule(Math.max(0, at - loop.now()), this::meetDeadlines);
    }
  }

  private void meetDeadlines() {
    long now = loop.now();
    wakeAt = Caller.PATIENT;
    Copy old = flight.known().best();
    offer(read -> old != null && read.caller().deadline() <= now && answerOverdue.test(read, old));
    reads.stream()
        .mapToLong(read -> read.caller().deadline())
        .filter(deadline -> deadline > now)
        .min()
        .ifPresent(next -> wake(Math.max(next, now + betweenPasses)));
  }
}
