package io.corral.impl.tier;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.CacheOptions;
import io.corral.Source;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Stored;

/**
 * Rule 14: the two windows in which a valid value may be served after its time, and the pauses
 * between loads that fail meanwhile. Both windows start when the value expires, or is softly
 * invalidated, and nothing moves their ends.
 */
public final class Staleness {
  private static final long FIRST_PAUSE = MILLISECONDS.toNanos(250);
  private static final long LONGEST_PAUSE = SECONDS.toNanos(5);

  private final long whileRevalidating;
  private final long ifError;
  private final Loop loop;

  Staleness(CacheOptions options, Loop loop) {
    this.whileRevalidating = options.getStaleWhileRevalidate().toNanos();
    this.ifError = options.getStaleIfError().toNanos();
    this.loop = loop;
  }

  /** How long after its lifetime a value is of use. */
  long afterlife(Stored stored) {
    return stored.canGoStale() ? Math.max(whileRevalidating, ifError) : 0;
  }

  public boolean servesWhileRevalidating(Copy copy) {
    return isWithin(copy, whileRevalidating);
  }

  public boolean servesAfterError(Copy copy) {
    return isWithin(copy, afterlife(copy.stored()));
  }

  public Answer answer(Copy copy, Source source, boolean fallback) {
    return new Answer(copy, source, copy.staleSince(), true, false, fallback);
  }

  /**
   * A load that was to replace the copy has failed. Each pause is twice the last, up to a limit.
   */
  public void onFailure(Copy copy) {
    long pause = Math.min(LONGEST_PAUSE, Math.max(FIRST_PAUSE, 2 * copy.pause()));
    // Keys that failed together should not all be tried together again.
    copy.pause(pause, loop.now() + pause - loop.random().nextLong(pause / 4));
  }

  public boolean isPausing(Copy copy) {
    return loop.now() < copy.retryAt();
  }

  private boolean isWithin(Copy copy, long window) {
    return window > 0 && copy.stored().canGoStale() && loop.now() < copy.staleSince() + window;
  }
}
