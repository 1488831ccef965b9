package io.corral.impl.coherence;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * What all nodes of a namespace must agree on. Times are in nanoseconds.
 *
 * @param lease how long a sync lets a node serve what it has cached
 * @param logWindow how many records the log keeps
 * @param failoverOverlap how long nodes may go on using a deposed Redis primary
 */
public record Settings(long lease, int logWindow, long failoverOverlap) {
  /** A node ends its lease this much earlier than Redis does, for drift between their clocks. */
  public static final long MARGIN = MILLISECONDS.toNanos(100);
}
