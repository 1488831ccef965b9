package io.corral.impl.memory;

import io.corral.impl.config.Sizes;

/**
 * How large a cache's next value may be. It rises at once with a large value, and falls by a
 * quarter with each smaller one. Any thread may call it; a lost update only skews the estimate.
 */
public final class ValueSizes {
  private static final long BEFORE_ANY = 4 * Sizes.KB;

  private final long maxValueSize;
  private volatile long expected = BEFORE_ANY;
  private boolean known;

  public ValueSizes(long maxValueSize) {
    this.maxValueSize = maxValueSize;
  }

  public long expected() {
    return expected;
  }

  boolean isKnown() {
    return known;
  }

  /** That of the largest value that the cache stores. */
  long largestStored() {
    return maxValueSize;
  }

  void note(long size) {
    known = true;
    long before = expected;
    expected = Math.max(size, before - before / 4);
  }
}
