package io.corral.impl.value;

/**
 * What a value gets from those that it was made of.
 *
 * @param mayOutlive whether all are there, and of a kind that a stale window may serve
 */
public record Inheritance(
    long[] scopes, long expiresAt, Stored.Trust trust, boolean noStore, boolean mayOutlive) {
  public static final Inheritance NONE =
      new Inheritance(new long[0], Long.MAX_VALUE, Stored.Trust.FULL, false, true);
}
