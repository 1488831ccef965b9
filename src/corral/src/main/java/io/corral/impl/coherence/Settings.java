package io.corral.impl.coherence;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * One node's options for the log. Others may have other ones. Times are in nanoseconds.
 *
 * @param lease how long a sync lets a node serve what it has cached
 * @param logWindow how many records the log keeps
 * @param rideThrough how long after its last sync a node may lease from its peers
 * @param byDefault whether the user has left the ride to Corral, which then needs {@link Witnesses}
 */
public record Settings(long lease, int logWindow, long rideThrough, boolean byDefault) {
  /** A node ends its lease this much earlier than others count on, for drift between clocks. */
  public static final long MARGIN = MILLISECONDS.toNanos(100);

  /** With a ride that the user has set. */
  public Settings(long lease, int logWindow, long rideThrough) {
    this(lease, logWindow, rideThrough, false);
  }
}
