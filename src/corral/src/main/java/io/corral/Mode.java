package io.corral;

/**
 * The off switch: how much of Corral a cache uses. The load limit and invalidations go on in every
 * mode. Leaving {@link #BYPASS} invalidates the cache, and all that was made from its values.
 */
public enum Mode {
  /** All of it. */
  NORMAL,
  /** Both tiers, but each node loads for itself. */
  NO_ELECTION,
  /** Nothing cached is served, and nothing is stored: every read waits for a new load. */
  BYPASS
}
