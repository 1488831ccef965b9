package io.corral.impl.coherence;

import io.vertx.core.Future;
import java.util.List;

/**
 * The namespace's log of invalidations, and its roster: the control hash in Redis. Each call is
 * atomic, and may take effect even if it fails.
 */
public interface Log {
  /** The most records in one call or reply. */
  int PAGE = 1000;

  /** Renews the node's lease, and returns the records after its position. */
  Future<Synced> sync(long node, Stamp position);

  /** Adds a record for each scope. */
  Future<Appended> append(long[] scopes);

  /** Takes the node off the roster, after any sync that it has sent. */
  Future<Void> leave(long node);

  /**
   * A node on the roster.
   *
   * @param leaseLeft by Redis's clock, at the time of the call
   * @param applied the position that it sent with its last sync
   */
  record Member(long node, long leaseLeft, Stamp applied) {}

  /**
   * The reply to a sync.
   *
   * @param reset whether the position sent is not in the log, so that the records do not follow it
   * @param time Redis's clock
   */
  record Synced(boolean reset, Records records, long head, List<Member> roster, long time) {}

  /**
   * The reply to an append.
   *
   * @param after the seq before the first new record
   * @param grace how long leases from an earlier epoch, which no roster lists, may still run
   */
  record Appended(Stamp after, List<Member> roster, long grace) {}

  /** A failure that waiting cannot mend, such as a wrong password or differing settings. */
  final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Refusal(String message) {
      super(message, null, false, false);
    }
  }
}
