package io.corral.impl.coherence;

/**
 * What a node knows of the log, and until when it may rely on that. The loop writes; any thread
 * reads. A reset ends a view's lease for good and makes a new view.
 *
 * <p>A reader off the loop must ask in this order: the lease, the position, then validity. The loop
 * writes in the opposite order, so whatever a reader has seen is backed by all that it reads next.
 */
public final class View {
  /** Where {@link #locate} puts a stamp that this view cannot judge. It is never valid. */
  public static final long NOWHERE = -1;

  private final long epoch;
  private final int logWindow;
  private final Floors floors = new Floors();
  private volatile long horizon;
  private volatile long pos;
  private volatile long leaseUntil;

  View(Stamp start, int logWindow) {
    this.epoch = start.epoch();
    this.logWindow = logWindow;
    this.horizon = start.seq();
    this.pos = start.seq();
  }

  public boolean isLeased(long now) {
    return now < leaseUntil;
  }

  /** The time when the lease ends, which may have passed. */
  public long leaseUntil() {
    return leaseUntil;
  }

  /** The last record applied. */
  public long pos() {
    return pos;
  }

  /** Rule 3: whether no record up to {@link #pos} invalidates a value with this stamp. */
  public boolean isValid(long stamp, long[] scopes) {
    for (long scope : scopes) {
      if (stamp < floors.of(scope)) {
        return false;
      }
    }
    // Last: if a floor has just been forgotten, the horizon was raised past it first.
    return stamp >= horizon;
  }

  /** The stamp of a load that begins now. */
  public Stamp stamp() {
    return new Stamp(epoch, pos);
  }

  /** Turns a stamp from Redis or a peer into a number that compares with {@link #pos}. */
  public long locate(Stamp stamp) {
    return stamp.epoch() == epoch && epoch != Stamp.NONE.epoch() ? stamp.seq() : NOWHERE;
  }

  /** Rule 1: applies those of the records that come next, and nothing across a gap. */
  void apply(Records records) {
    long after = locate(records.after());
    if (after == NOWHERE || after > pos) {
      return;
    }
    long[] scopes = records.scopes();
    for (long seq = pos + 1; seq <= after + scopes.length; seq++) {
      horizon = Math.max(horizon, seq - logWindow);
      floors.raise(scopes[(int) (seq - after - 1)], seq, horizon);
      pos = seq;
    }
  }

  void extendLease(long until) {
    leaseUntil = Math.max(leaseUntil, until);
  }

  void dropLease() {
    leaseUntil = 0;
  }
}
