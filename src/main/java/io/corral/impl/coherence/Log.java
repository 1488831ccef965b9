package io.corral.impl.coherence;

import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The namespace's log of invalidations, and its roster: the control hash in Redis. Each call is
 * atomic, and may take effect even if it fails.
 */
public interface Log {
  /** The most records in one call or reply. */
  int PAGE = 1000;

  /** Renews the node's lease, and returns the records after its position. */
  Future<Synced> sync(Sync sync);

  /** Adds a record for each scope. */
  Future<Appended> append(long[] scopes);

  /** Takes the node off the roster, after any sync that it has sent. */
  Future<Void> leave(long node);

  /**
   * What a node says of itself.
   *
   * @param sawVersion the version of the roster that it holds
   * @param veteran whether every rider of an earlier epoch needed its vouch
   */
  record Sync(long node, Stamp position, long sawVersion, boolean veteran) {}

  /**
   * A node on the roster.
   *
   * @param leaseLeft by Redis's clock, at the time of the call; 0 if it has lapsed, though the node
   *     may be riding
   * @param applied the position that it sent with its last sync
   */
  record Member(long node, long leaseLeft, Stamp applied) {}

  /**
   * The reply to a sync.
   *
   * @param reset whether the position sent is not in the log, so that the records do not follow it
   * @param time Redis's clock
   * @param version of the roster
   * @param admitted whether no node can now be leased without Redis's word or this node's
   * @param mayRide whether this node may lease from its peers, should Redis go away
   */
  record Synced(
      boolean reset,
      Records records,
      long head,
      List<Member> roster,
      long time,
      long version,
      boolean admitted,
      boolean mayRide) {}

  /**
   * The reply to an append.
   *
   * @param after the position before the first new record
   * @param inGrace whether leases from an earlier epoch, which no roster lists, may still run
   */
  record Appended(Stamp after, List<Member> roster, long time, boolean inGrace) {}

  /** A failure that waiting cannot mend, such as a wrong password. */
  class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Refusal(String message) {
      this(message, null);
    }

    public Refusal(String message, @Nullable Throwable cause) {
      super(message, cause, false, false);
    }
  }

  /** Nodes with other settings hold the log. They do not wait for this node's leases and rides. */
  final class Mismatch extends Refusal {
    private static final long serialVersionUID = 1L;

    public Mismatch(String message) {
      super(message);
    }
  }
}
