package io.corral.impl.coherence;

import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * How long a new epoch stays closed, since nodes may be using a deposed primary. In nanoseconds.
 *
 * <p>On a Redis Cluster, a primary that is cut off stops taking writes by itself.
 *
 * @param alone if no earlier node is known, as at a first start
 * @param together if all that are known have come along
 * @param longest if one has not
 * @param ofFirstRelease what a node of the first release takes the same options to mean
 */
public record Overlap(long alone, long together, long longest, long ofFirstRelease) {
  /** Long enough for the DNS records of managed Redis, which last 5 to 15 s. */
  public static final Overlap OF_AN_ADDRESS =
      new Overlap(Route.TRUST, Route.TRUST, SECONDS.toNanos(20), 0);

  /** In a routine failover, the old primary takes writes for about 11 s. */
  public static final Overlap OF_SENTINELS =
      new Overlap(Route.TRUST, Route.TRUST, SECONDS.toNanos(15), SECONDS.toNanos(15));

  /** One that the user has set is waited in full. */
  public static Overlap of(long set) {
    return new Overlap(set, set, set, set);
  }

  /**
   * A primary that is cut off takes new nodes too, so it is no help that all known ones have come.
   */
  public static Overlap ofCluster(long timeout) {
    return new Overlap(Route.TRUST, timeout, timeout, timeout);
  }
}
