package io.corral.cluster.bench.overload;

import static io.corral.cluster.bench.harness.MarkdownTable.whole;

import io.corral.testing.Wait;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Plays all rows again and again, four at a time, while the flows take turns at offering ten times
 * their peak. Every third of the time has the same turns.
 */
final class Mix {
  private static final int ROWS_AT_ONCE = 4;
  private static final int READINGS = 90;
  private static final int LAST_SECONDS = 120;
  private static final Duration LONGEST_TURN = Duration.ofSeconds(75);

  /** For how long the rate without overload is measured, before and after. */
  private static final Duration CALM = Duration.ofSeconds(20);

  private final Rig rig;
  private final Verdicts verdicts;
  private final boolean quick;

  /** A row is out of it while it is played, so the application holds its arguments only once. */
  private final Queue<Row> waiting;

  private final AtomicInteger played = new AtomicInteger();
  private volatile boolean going = true;

  Mix(Rig rig, List<Row> rows, boolean quick, Verdicts verdicts) {
    this.rig = rig;
    this.verdicts = verdicts;
    this.quick = quick;
    List<Row> shuffled = new ArrayList<>(rows);
    Collections.shuffle(shuffled, new Random(1));
    waiting = new ConcurrentLinkedQueue<>(shuffled);
  }

  void run(List<Flow> flows, Duration time) {
    Flow last = flows.get(flows.size() - 1);
    double before = quick ? 0 : last.sustained(CALM);
    List<Future<CallSummary>> lanes =
        Stream.generate(() -> Orders.onAThread(this::playOn))
            .limit(Math.min(ROWS_AT_ONCE, waiting.size()))
            .toList();
    Future<Memory> memory = Orders.onAThread(() -> readMemory(time));
    Map<Flow, List<Flow.Turn>> turns = takeTurns(flows, time);
    going = false;
    // The overload goes on while the last rows end. Any that outlast it count against the recovery.
    for (int i = 0;
        !quick && i < LAST_SECONDS && !lanes.stream().allMatch(Future::isComplete);
        i++) {
      last.overload(Duration.ofSeconds(1));
    }
    long outlasting = lanes.stream().filter(lane -> !lane.isComplete()).count();
    Double recovery = quick ? null : last.recover();
    double after = quick ? 0 : last.sustained(CALM);
    CallSummary outcome =
        lanes.stream().map(lane -> lane.await()).reduce(CallSummary.NONE, CallSummary::plus);
    Rates rates = new Rates("In the mix", verdicts);
    turns.forEach(
        (flow, its) -> rates.add(flow, Flow.Turn.mean(its), flow.equals(last) ? recovery : null));
    rates.print();
    if (!quick) {
      System.out.printf(
          "%s: callers who wait had %s answers a second for %s s before the mix, and %s after it.%n%n",
          last.title(), whole(before), CALM.toSeconds(), whole(after));
    }
    memory.await().printTrend(verdicts);
    System.out.printf(
        "The mix played %s rows, and %s outlasted it. Of their %s calls, %s were answered. Errors: %s.%n%n",
        whole(played.get()),
        outlasting,
        whole((double) outcome.calls()),
        whole((double) outcome.answers()),
        CallSummary.describe(outcome.errors()));
  }

  private Map<Flow, List<Flow.Turn>> takeTurns(List<Flow> flows, Duration time) {
    long rounds =
        quick
            ? 1
            : 3 * (1 + time.minusMillis(1).dividedBy(LONGEST_TURN.multipliedBy(3L * flows.size())));
    Duration turn = time.dividedBy(rounds * flows.size());
    Map<Flow, List<Flow.Turn>> turns = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      for (Flow flow : flows) {
        turns.computeIfAbsent(flow, absent -> new ArrayList<>()).add(flow.overload(turn));
      }
    }
    return turns;
  }

  private CallSummary playOn() {
    CallSummary sum = CallSummary.NONE;
    while (going) {
      Row row = waiting.remove();
      System.err.println("Mixing in: " + row.title());
      CallSummary outcome = rig.play(row);
      verdicts.faultsOf(row.title() + ", in the mix", outcome);
      sum = sum.plus(outcome);
      played.incrementAndGet();
      waiting.add(row);
    }
    return sum;
  }

  /** Each reading stops a JVM, so they are at least 5 s apart. */
  private Memory readMemory(Duration time) {
    Memory memory = new Memory(rig, !quick);
    long readings = Math.max(3, Math.min(READINGS, time.toSeconds() / 5));
    long start = System.nanoTime();
    for (int i = 1; i <= readings; i++) {
      long left = start + time.toNanos() / readings * i - System.nanoTime();
      Wait.pass(Duration.ofNanos(Math.max(0, left)));
      memory.read();
    }
    return memory;
  }
}
