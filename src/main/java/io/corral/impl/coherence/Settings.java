package io.corral.impl.coherence;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * What all nodes of a namespace must agree on. Times are in nanoseconds.
 *
 * @param lease how long a sync lets a node serve what it has cached
 * @param logWindow how many records the log keeps
 * @param rideThrough how long after its last sync a node may lease from its peers
 */
public record Settings(long lease, int logWindow, long rideThrough) {
  /** A node ends its lease this much earlier than others count on, for drift between clocks. */
  public static final long MARGIN = MILLISECONDS.toNanos(100);
}
