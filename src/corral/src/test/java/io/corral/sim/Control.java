package io.corral.sim;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Setup;
import io.corral.impl.coherence.Stamp;
import java.util.List;
import java.util.TreeMap;

/** What the control hash holds. {@link ControlModel} and {@link ReleasedModel} are its scripts. */
public final class Control {
  /** The field {@code settings}. */
  record Shared(long lease, int logWindow, long rideThrough, long overlap) {
    long longestHold() {
      return Math.max(lease, rideThrough);
    }
  }

  static final class Member implements Cloneable {
    long last;
    long since;
    long admitAt;
    long rideEnd;
    Stamp applied;

    /** Null for a node of the first release, which sets nothing from here on. */
    Long at;

    long wait;
    long leaseEnd;
    long address;
    long saw;

    Member copy() {
      try {
        return (Member) clone();
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static final class Opening {
    long since;
    long soonest;
    long latest;
    long grace;
    final TreeMap<Long, Boolean> nodes = new TreeMap<>();

    List<Long> awaited() {
      return nodes.keySet().stream().filter(nodes::get).toList();
    }

    Opening copy() {
      Opening copy = new Opening();
      copy.since = since;
      copy.soonest = soonest;
      copy.latest = latest;
      copy.grace = grace;
      copy.nodes.putAll(nodes);
      return copy;
    }
  }

  record Logged(long scope, long time) {}

  /** 0 while there is no hash. */
  long epoch;

  long ended;
  long server;
  String process;
  long touched;
  long touchedHere;
  long openAt;
  long graceEnd;
  long version;
  long head;
  long tail;
  Shared settings;
  Opening opening;
  ArchiveModel archive = new ArchiveModel();
  final TreeMap<Long, Member> roster = new TreeMap<>();
  final TreeMap<Long, Logged> records = new TreeMap<>();
  final TreeMap<Long, Setup> setups = new TreeMap<>();

  public Control copy() {
    Control copy = new Control();
    copy.epoch = epoch;
    copy.ended = ended;
    copy.server = server;
    copy.process = process;
    copy.touched = touched;
    copy.touchedHere = touchedHere;
    copy.openAt = openAt;
    copy.graceEnd = graceEnd;
    copy.version = version;
    copy.head = head;
    copy.tail = tail;
    copy.settings = settings;
    copy.opening = opening == null ? null : opening.copy();
    copy.archive = archive.copy();
    roster.forEach((node, member) -> copy.roster.put(node, member.copy()));
    copy.records.putAll(records);
    copy.setups.putAll(setups);
    return copy;
  }

  /** Empties all but the setups. */
  void begin(long newEpoch, long newServer, Shared newSettings) {
    ended = epoch;
    epoch = newEpoch;
    server = newServer;
    settings = newSettings;
    process = null;
    opening = null;
    archive = new ArchiveModel();
    version = 0;
    head = 0;
    tail = 0;
    roster.clear();
    records.clear();
  }

  Member enroll(long node) {
    version++;
    if (!roster.containsKey(node)) {
      Member member = new Member();
      member.since = version;
      member.admitAt = roster.values().stream().mapToLong(other -> other.rideEnd).max().orElse(0);
      roster.put(node, member);
    }
    return roster.get(node);
  }

  /** Returns the position before the first of them. */
  Stamp add(long[] scopes, long now) {
    Stamp after = new Stamp(epoch, head);
    for (long scope : scopes) {
      records.put(++head, new Logged(scope, now));
    }
    return after;
  }

  void trimTo(long seq) {
    tail = Math.max(tail, Math.min(seq, tail + 2 * Log.PAGE));
    records.headMap(tail, true).clear();
  }

  boolean mustReset(Stamp position, int logWindow) {
    return position.epoch() != epoch || position.seq() < oldest(logWindow);
  }

  Records pageAfter(Stamp position, int logWindow) {
    long from = mustReset(position, logWindow) ? oldest(logWindow) : position.seq();
    List<Logged> next = records.tailMap(from, false).values().stream().limit(Log.PAGE).toList();
    return new Records(
        new Stamp(epoch, from),
        next.stream().mapToLong(Logged::scope).toArray(),
        next.stream().mapToLong(Logged::time).toArray());
  }

  private long oldest(int logWindow) {
    return Math.max(tail, head - logWindow);
  }
}
