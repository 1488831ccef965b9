package io.corral.impl.purge;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.OptionalLong;

/**
 * When one edge may be called next. Times are in nanoseconds.
 *
 * <p>A failed call is repeated after 250 ms, doubling to 5 s, or after its {@code Retry-After}, up
 * to 5 minutes. After four 429s in a row without that header, the edge gets one call every 12 s for
 * five minutes, unless {@code callsPerMinute} is set.
 */
final class Pace {
  static final long FIRST_PAUSE = MILLISECONDS.toNanos(250);

  private static final long LONGEST_PAUSE = SECONDS.toNanos(5);
  private static final long LONGEST_ASKED_PAUSE = SECONDS.toNanos(300);

  /** So many take 1.75 s, in which a limit that counts by the second would have let one through. */
  private static final int REFUSALS_OF_A_LOW_LIMIT = 4;

  /** Five calls a minute, as Cloudflare's free plan allows. */
  private static final long SLOW_INTERVAL = SECONDS.toNanos(12);

  /** In this time, that plan's whole allowance of 25 calls comes back. */
  private static final long SLOW_FOR = SECONDS.toNanos(300);

  private final Target target;
  private long pause;
  private int refusals;
  private long slowUntil = Long.MIN_VALUE;

  Pace(Target target) {
    this.target = target;
  }

  /** Returns the time of the next call. */
  long afterSuccess(long begunAt) {
    pause = 0;
    refusals = 0;
    return begunAt + interval(begunAt);
  }

  /** Returns the time of the next call. */
  long afterFailure(Throwable failure, long begunAt, long now) {
    OptionalLong asked = target.pauseAfter(failure);
    refusals = asked.equals(OptionalLong.of(0)) ? refusals + 1 : 0;
    if (refusals >= REFUSALS_OF_A_LOW_LIMIT) {
      slowUntil = now + SLOW_FOR;
    }
    long backoff = Math.min(LONGEST_PAUSE, Math.max(FIRST_PAUSE, 2 * pause));
    pause = Math.max(backoff, Math.min(LONGEST_ASKED_PAUSE, asked.orElse(0)));
    return Math.max(begunAt + interval(now), now + pause);
  }

  /** An interval that the user has given is not second-guessed. */
  private long interval(long now) {
    return target.interval() == 0 && now < slowUntil ? SLOW_INTERVAL : target.interval();
  }
}
