package io.corral.impl.coherence;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * What a node knows of the log, and until when it may rely on that. The loop writes; any thread
 * reads. A cold reset ends a view's lease for good and makes a new view. A warm one carries the
 * view into the next epoch, so positions here are local numbers that run on across epochs.
 *
 * <p>A reader off the loop must ask in this order: the lease, the position, then validity. The loop
 * writes in the opposite order, so whatever a reader has seen is backed by all that it reads next.
 */
public final class View {
  /** Where {@link #locate} puts a stamp that this view cannot judge. It is never valid. */
  public static final long NOWHERE = -1;

  private static final int OLD_EPOCHS = 8;
  private static final int MOST_RECENT = 16_384;

  /** An epoch whose seq 0 is the local number {@code base}, and which was left at {@code end}. */
  private record OldEpoch(long epoch, long base, long end) {}

  private final int logWindow;
  private final Floors floors = new Floors();
  private final Deque<OldEpoch> oldEpochs = new ArrayDeque<>();

  /** The scopes of the latest records, in a ring. */
  private final long[] recent;

  private long epoch;
  private long base;
  private volatile long horizon;
  private volatile long pos;
  private volatile long leaseUntil;

  View(Stamp start, int logWindow) {
    this.epoch = start.epoch();
    this.logWindow = logWindow;
    this.recent = new long[Math.min(logWindow, MOST_RECENT)];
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

  /** The position in the log's own terms: the stamp of a load that begins now. */
  public Stamp stamp() {
    return new Stamp(epoch, pos - base);
  }

  /**
   * Turns a stamp from Redis or a peer into a local number. That is never past the last record
   * applied in its epoch: the numbers after it may come to stand for another epoch's records.
   */
  public long locate(Stamp stamp) {
    if (stamp.epoch() == epoch) {
      return epoch == Stamp.NONE.epoch() ? NOWHERE : Math.min(base + stamp.seq(), pos);
    }
    for (OldEpoch old : oldEpochs) {
      if (stamp.epoch() == old.epoch) {
        return Math.min(old.base + stamp.seq(), old.end);
      }
    }
    return NOWHERE;
  }

  /** Rule 1: applies those of the records that come next, and nothing across a gap. */
  void apply(Records records) {
    if (!stamp().reaches(records.after())) {
      return;
    }
    long after = base + records.after().seq();
    long[] scopes = records.scopes();
    for (long next = pos + 1; next <= after + scopes.length; next++) {
      long scope = scopes[(int) (next - after - 1)];
      recent[(int) (next % recent.length)] = scope;
      horizon = Math.max(horizon, next - logWindow);
      floors.raise(scope, next, horizon);
      pos = next;
    }
  }

  /** The records of this epoch after a seq, or none if they are no longer all known. */
  Records recordsAfter(long seq) {
    long from = base + seq;
    boolean known = from >= horizon && from >= pos - recent.length;
    long[] scopes = new long[known ? (int) Math.max(0, pos - from) : 0];
    Arrays.setAll(scopes, i -> recent[(int) ((from + 1 + i) % recent.length)]);
    return new Records(new Stamp(epoch, seq), scopes);
  }

  /** Rule 13: goes on at the start of a new epoch, keeping the lease, the floors and the values. */
  void enter(long newEpoch) {
    oldEpochs.addFirst(new OldEpoch(epoch, base, pos));
    if (oldEpochs.size() > OLD_EPOCHS) {
      oldEpochs.removeLast();
    }
    epoch = newEpoch;
    base = pos;
  }

  void extendLease(long until) {
    leaseUntil = Math.max(leaseUntil, until);
  }

  void dropLease() {
    leaseUntil = 0;
  }
}
