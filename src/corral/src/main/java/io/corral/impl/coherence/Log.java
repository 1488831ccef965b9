package io.corral.impl.coherence;

import io.vertx.core.Future;
import java.util.List;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The namespace's log of invalidations, and its roster: the control hash in Redis. Each call is
 * atomic, and may take effect even if it fails.
 */
public interface Log {
  /** The most records in one call or reply. */
  int PAGE = 1000;

  /** Renews the node's lease, and returns the records after its position. */
  Future<Synced> sync(Asker caller, Sync sync);

  /** Adds a record for each scope. */
  Future<Appended> append(Asker caller, long[] scopes);

  /** Takes the node off the roster, after any sync that it has sent. */
  Future<Void> leave(Asker caller, long node);

  /** Asks the archive of an epoch about some scopes. */
  Future<Archived> floors(long epoch, long[] scopes);

  /** Once this has succeeded, syncs go where Redis's address has led since it was called. */
  Future<Void> redial();

  /**
   * The same for all other commands, from now on. DNS may lead either way for a while, so those
   * whose replies name no epoch use a new connection only if its server's epoch, or 0, passes this
   * test.
   */
  void reconnect(LongPredicate isFollowed);

  /**
   * What a node says with every call, since any call may begin a new epoch.
   *
   * @param longestHold the longest lease or ride of any setup that it knows
   * @param server the one that answered its last good sync, or empty
   * @param trustEnd until when no other primary can have opened an epoch, by that server's clock
   */
  record Asker(Stamp position, long longestHold, String server, long trustEnd) {}

  /**
   * What a node says of itself in a sync.
   *
   * @param address its own among the {@link Witnesses}
   * @param sawVersion the version of the roster that it holds
   * @param veteran whether every rider of an earlier epoch needed its vouch
   * @param witnessed whether every rider needs the vouch of a witness that knows this node, or is
   *     dead
   */
  record Sync(
      long node,
      long address,
      long sawVersion,
      boolean veteran,
      boolean witnessed,
      Wish wish,
      Arrival arrival) {}

  /**
   * The lease and the ride that a node asks for, and what it knows of setups.
   *
   * @param own whose times count from now
   */
  record Wish(
      long lease,
      long ride,
      long longestLease,
      long longestRide,
      List<Setup> remembered,
      List<Setup> own) {}

  /**
   * What a node tells an epoch that it may not have entered yet.
   *
   * @param reached the epoch that it last heard of, for which it has given up all before
   * @param ended an epoch that it keeps reaching, though it has ended
   * @param endedFor how long it has reached no other, and heard of no other. After the overlap, the
   *     address has gone back for good, and that epoch gives way to a new one.
   * @param known the nodes of its own epoch, for which a new one waits
   */
  record Arrival(long reached, long ended, long endedFor, List<Long> known) {}

  /**
   * A node on the roster.
   *
   * @param leaseLeft by Redis's clock, at the time of the call; 0 if it has lapsed, though the node
   *     may be riding
   * @param applied the position that it sent with its last sync
   * @param sawVersion the version of this epoch's roster that it held then, or 0
   */
  record Member(long node, long leaseLeft, Stamp applied, long address, long sawVersion) {}

  /**
   * The reply to a sync.
   *
   * @param reset whether the position sent is not in the log, so that the records do not follow it
   * @param time Redis's clock
   * @param server who answered, or empty if it does not say
   * @param version of the roster
   * @param since the version that first listed this node
   * @param admittedIn how long, at most, some node may be leased without Redis's word or this
   *     node's
   * @param mayRide whether this node may lease from its peers, should Redis go away
   * @param ended the epoch before this one, or 0; or this one, if a node has seen it give way
   */
  record Synced(
      boolean reset,
      Records records,
      long head,
      List<Member> roster,
      long time,
      String server,
      long version,
      long since,
      long admittedIn,
      boolean mayRide,
      List<Setup> setups,
      long ended) {

    public long epoch() {
      return records.after().epoch();
    }

    public boolean admitted() {
      return admittedIn == 0;
    }
  }

  /**
   * The reply to an append.
   *
   * @param after the position before the first new record
   * @param inGrace whether leases from an earlier epoch, which no roster lists, may still run
   */
  record Appended(Stamp after, List<Member> roster, long time, boolean inGrace) {}

  /**
   * The archive's answer.
   *
   * @param through the last seq that it covers, which is 0 for another epoch
   * @param floors for each scope, a seq after which no record up to {@code through} names it
   */
  record Archived(long through, long[] floors) {}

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

  /** A new epoch takes no calls yet, since some node may still be using an earlier primary. */
  final class Closed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final long epoch;
    private final long ended;
    private final long soonest;

    public Closed(long epoch, long ended, long soonest, String message) {
      super(message, null, false, false);
      this.epoch = epoch;
      this.ended = ended;
      this.soonest = soonest;
    }

    public long epoch() {
      return epoch;
    }

    /** As in {@link Synced}. */
    public long ended() {
      return ended;
    }

    /** How long until it opens, if every node comes along. */
    public long soonest() {
      return soonest;
    }
  }
}
