package io.corral.impl.value;

import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * What a value gets from those that it was made of.
 *
 * @param mayOutlive whether all are there, and of a kind that a stale window may serve
 */
public record Inheritance(
    long[] scopes, long expiresAt, Stored.Trust trust, boolean noStore, boolean mayOutlive) {
  public static final Inheritance NONE =
      new Inheritance(new long[0], Long.MAX_VALUE, Stored.Trust.FULL, false, true);

  /** That of a value which is made of both's parts. */
  public Inheritance and(Inheritance other) {
    return new Inheritance(
        union(scopes, other.scopes),
        Math.min(expiresAt, other.expiresAt),
        trust.compareTo(other.trust) > 0 ? trust : other.trust,
        noStore || other.noStore,
        mayOutlive && other.mayOutlive);
  }

  private static long[] union(long[] some, long[] others) {
    if (some.length == 0 || others.length == 0) {
      return some.length == 0 ? others : some;
    }
    return LongStream.concat(Arrays.stream(some), Arrays.stream(others)).distinct().toArray();
  }
}
