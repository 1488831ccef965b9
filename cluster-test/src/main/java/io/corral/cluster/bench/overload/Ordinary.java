package io.corral.cluster.bench.overload;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.testing.Wait;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Ordinary traffic through one door. Every read is of a new key, because local hits are never
 * refused and would flatter the rate. Its methods block.
 */
final class Ordinary {
  /** Calls a second: those that were sent, and those that ended with their answer. */
  record Rate(double offered, double useful) {}

  static final int LONGEST_RECOVERY_SECONDS = 30;

  private static final Duration RAMP = Duration.ofMillis(500);
  private static final long TICK = MILLISECONDS.toNanos(1);

  /** A source that has fallen further behind than a tenth of a second skips those calls. */
  private static final double CATCH_UP_SECONDS = 0.1;

  private final Context context;
  private final Door door;
  private final String prefix;
  private final CallCount calls = new CallCount();
  private final AtomicLong keys = new AtomicLong();

  Ordinary(Context context, Door door, String prefix) {
    this.context = context;
    this.door = door;
    this.prefix = prefix;
  }

  /** The answers a second of callers who each wait for one before the next call. */
  double closed(Shelf shelf, int callers, Duration time) {
    AtomicLong answers = new AtomicLong();
    AtomicBoolean going = startCallers(shelf, callers, answers);
    Wait.pass(RAMP);
    double rate = rateOf(answers, time);
    going.set(false);
    calls.awaitAll();
    return rate;
  }

  /** The seconds until such callers have had a whole second at this rate, or past the longest. */
  double recover(Shelf shelf, int callers, double rate) {
    AtomicLong answers = new AtomicLong();
    AtomicBoolean going = startCallers(shelf, callers, answers);
    int seconds = 1;
    while (seconds <= LONGEST_RECOVERY_SECONDS && rateOf(answers, Duration.ofSeconds(1)) < rate) {
      seconds++;
    }
    going.set(false);
    calls.awaitAll();
    return seconds;
  }

  /** Sends calls by the clock, whatever becomes of them. It does not wait for the last. */
  Rate open(Shelf shelf, double perSecond, Duration time) {
    AtomicLong answers = new AtomicLong();
    long start = System.nanoTime();
    long sent = 0;
    double done = 0;
    for (long now = 0; now < time.toNanos(); now = System.nanoTime() - start) {
      double due = perSecond * now / 1e9;
      for (done = Math.max(done, due - perSecond * CATCH_UP_SECONDS); done < due; done++) {
        if (door.isOpen()) {
          read(shelf, answers);
          sent++;
        }
      }
      LockSupport.parkNanos(TICK);
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    return new Rate(sent / seconds, answers.get() / seconds);
  }

  /** What has come of all its calls, once they have ended. */
  CallSummary settle() {
    calls.awaitAll();
    return calls.outcome(0);
  }

  private AtomicBoolean startCallers(Shelf shelf, int callers, AtomicLong answers) {
    AtomicBoolean going = new AtomicBoolean(true);
    for (int i = 0; i < callers; i++) {
      readOn(shelf, answers, going);
    }
    return going;
  }

  private void readOn(Shelf shelf, AtomicLong answers, AtomicBoolean going) {
    context.runOnContext(
        now -> {
          if (going.get()) {
            read(shelf, answers).onComplete(ended -> readOn(shelf, answers, going));
          }
        });
  }

  private Future<?> read(Shelf shelf, AtomicLong answers) {
    return calls
        .count(door.get(shelf, prefix + "-" + keys.incrementAndGet()))
        .onSuccess(found -> answers.incrementAndGet());
  }

  private static double rateOf(AtomicLong answers, Duration time) {
    long before = answers.get();
    long start = System.nanoTime();
    Wait.pass(time);
    return (answers.get() - before) * 1e9 / (System.nanoTime() - start);
  }
}
