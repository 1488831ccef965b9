package io.corral.impl.coherence;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * What a node knows of the log, and until when it may rely on that. The loop writes; any thread may
 * ask about the lease, the position and validity. A cold reset ends a view's lease for good and
 * makes a new view. A warm one carries the view into the next epoch, so positions here are local
 * numbers that run on across epochs.
 *
 * <p>A reader off the loop must ask in this order: the lease, the position, then validity. The loop
 * writes in the opposite order, so whatever a reader has seen is backed by all that it reads next.
 */
public final class View {
  /** Where {@link #locate} puts a stamp that this view cannot judge. It is never valid. */
  public static final long NOWHERE = -1;

  private static final int OLD_EPOCHS = 8;
  private static final int MOST_MISSING = 16_384;

  /** Further back than any {@code replicaLag}. */
  private static final long LONG_AGO = Long.MIN_VALUE / 2;

  /** An epoch whose seq 0 is the local number {@code base}, and which was left at {@code end}. */
  private record OldEpoch(long epoch, long base, long end) {}

  private final int logWindow;
  private final Floors floors = new Floors();
  private final Deque<OldEpoch> oldEpochs = new ArrayDeque<>();

  private final RecordRing records = new RecordRing();
  private final RedisClock clock;

  /** Any invalidation that this view no longer knows, or never did, was before this time. */
  private long unknownUntil = LONG_AGO;

  private long epoch;
  private long base;
  private volatile long horizon;
  private volatile long pos;
  private volatile long leaseUntil;
  private volatile long oldestAt;

  View(Stamp start, int logWindow, RedisClock clock) {
    this.epoch = start.epoch();
    this.logWindow = logWindow;
    this.clock = clock;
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

  /** The records at or below this are forgotten. */
  public long horizon() {
    return horizon;
  }

  /** The record at a position above the horizon. */
  public long scopeAt(long position) {
    return records.scope(position);
  }

  public long timeAt(long position) {
    return records.time(position);
  }

  /** How many records are above the horizon. */
  public long length() {
    return Math.max(0, pos - horizon);
  }

  /** The age of the oldest of them, or 0. Once the log is full, no entry in Redis outlives it. */
  public long horizonAge(long now) {
    return length() == 0 ? 0 : Math.max(0, now - oldestAt);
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

  /** The same, with one scope apart from the others. */
  public boolean isValid(long stamp, long scope, long[] others) {
    return stamp >= floors.of(scope) && isValid(stamp, others);
  }

  /** Whether the value is valid, and no soft invalidation covers it either. */
  public boolean isCurrent(long stamp, long[] scopes) {
    for (long scope : scopes) {
      if (isSoftened(stamp, scope)) {
        return false;
      }
    }
    return isValid(stamp, scopes);
  }

  /** The same, with one scope apart from the others. */
  public boolean isCurrent(long stamp, long scope, long[] others) {
    return stamp >= floors.of(scope) && !isSoftened(stamp, scope) && isCurrent(stamp, others);
  }

  private boolean isSoftened(long stamp, long scope) {
    return stamp < floors.of(Scopes.soft(scope));
  }

  /**
   * Rule 18: whether {@code own} is known to be the only record of these scopes after {@code from}.
   *
   * @param appended how many the write has appended
   */
  public boolean isOnlyRecordSince(Stamp from, Stamp own, int appended, long[] scopes) {
    long since = base + from.seq();
    if (from.epoch() != epoch || !stamp().reaches(own) || since < horizon) {
      return false;
    }
    for (long scope : scopes) {
      long last = floors.of(scope);
      long other =
          scope == Scopes.ANY_RECORD
              ? last - appended
              : last == base + own.seq() ? records.previous(last) : last;
      if (Math.max(other, floors.of(Scopes.soft(scope))) > since) {
        return false;
      }
    }
    return true;
  }

  /** The position of the scope's latest record, or 0 if the view knows of none. */
  public long lastRecordOf(long scope) {
    return floors.of(scope);
  }

  /** The time of the first soft invalidation of a valid value, or {@code Long.MAX_VALUE}. */
  public long softenedAt(long stamp, long[] scopes) {
    long first = Long.MAX_VALUE;
    for (long scope : scopes) {
      for (long at = floors.of(Scopes.soft(scope));
          at > Math.max(stamp, horizon);
          at = records.previous(at)) {
        first = Math.min(first, records.time(at));
      }
    }
    return first;
  }

  /** The latest time at which any of the scopes may have been invalidated, softly or not. */
  public long lastInvalidated(long[] scopes) {
    long last = unknownUntil;
    for (long scope : scopes) {
      long at = Math.max(floors.of(scope), floors.of(Scopes.soft(scope)));
      last = at > horizon ? Math.max(last, records.time(at)) : last;
    }
    return last;
  }

  /**
   * The latest plain and the latest soft record of each scope, where they are above the horizon.
   */
  public List<Invalidated> lastRecords(long[] scopes) {
    List<Invalidated> found = new ArrayList<>();
    for (long scope : scopes) {
      for (boolean soft : List.of(false, true)) {
        long at = floors.of(soft ? Scopes.soft(scope) : scope);
        if (at > horizon) {
          found.add(new Invalidated(scope, soft, at, records.time(at)));
        }
      }
    }
    return found;
  }

  /** The position in the log's own terms: the stamp of a load that begins now. */
  public Stamp stamp() {
    return new Stamp(epoch, pos - base);
  }

  /** The reverse of {@link #locate}, or {@link Stamp#NONE} for a position of a forgotten epoch. */
  public Stamp stampAt(long position) {
    if (position >= base) {
      return new Stamp(epoch, position - base);
    }
    return oldEpochs.stream()
        .filter(old -> position >= old.base)
        .map(old -> new Stamp(old.epoch, position - old.base))
        .findFirst()
        .orElse(Stamp.NONE);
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
  void apply(Records more) {
    if (!stamp().reaches(more.after())) {
      return;
    }
    long after = base + more.after().seq();
    for (long next = pos + 1; next <= after + more.scopes().length; next++) {
      int i = (int) (next - after - 1);
      long scope = more.scopes()[i];
      if (next - logWindow > horizon) {
        unknownUntil = Math.max(unknownUntil, records.time(horizon + 1));
        horizon = next - logWindow;
      }
      records.add(next, horizon, scope, clock.toLocal(more.times()[i]), floors.of(scope));
      floors.raise(scope, next, horizon);
      floors.raise(Scopes.ANY_RECORD, next, horizon);
      oldestAt = records.time(horizon + 1);
      pos = next;
    }
  }

  /** Invalidations up to this time may have happened that this view will never apply. */
  void missedUntil(long time) {
    unknownUntil = time;
  }

  /**
   * The records of this epoch after a seq, or as many as one message holds. None if one is lost.
   */
  Records recordsAfter(long seq) {
    long from = base + seq;
    int count = from < horizon ? 0 : (int) Math.min(MOST_MISSING, Math.max(0, pos - from));
    long[] scopes = new long[count];
    long[] times = new long[count];
    Arrays.setAll(scopes, i -> records.scope(from + 1 + i));
    Arrays.setAll(times, i -> clock.toRedis(records.time(from + 1 + i)));
    return new Records(new Stamp(epoch, seq), scopes, times);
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
