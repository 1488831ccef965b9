package io.corral;

/** When {@link CorralCache#put} and {@link CorralCache#remove} reach the origin. */
public enum WriteMode {
  /** Before they succeed. */
  THROUGH,
  /** Later. They succeed once they are queued in Redis, and every node reads them from then on. */
  BEHIND
}
