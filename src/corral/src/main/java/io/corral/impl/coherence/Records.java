package io.corral.impl.coherence;

import java.util.Arrays;

/**
 * Consecutive records of the log.
 *
 * @param after the position just before the first
 * @param times when each was appended, by Redis's clock
 */
public record Records(Stamp after, long[] scopes, long[] times) implements Notice {

  /** Records that were appended at one time. */
  public static Records at(long time, Stamp after, long... scopes) {
    long[] times = new long[scopes.length];
    Arrays.fill(times, time);
    return new Records(after, scopes, times);
  }

  /** The position of the last record. */
  public Stamp end() {
    return new Stamp(after.epoch(), after.seq() + scopes.length);
  }
}
