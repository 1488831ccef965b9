package io.corral.sim;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Records;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Stamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** The control hash and its scripts, in Java. The contract suite holds it to the Lua. */
public final class ControlModel {
  private static final class Member {
    long last;
    long since;
    long admitAt;
    long rideEnd;
    Stamp applied;

    Member copy() {
      Member copy = new Member();
      copy.last = last;
      copy.since = since;
      copy.admitAt = admitAt;
      copy.rideEnd = rideEnd;
      copy.applied = applied;
      return copy;
    }
  }

  private record Logged(long scope, long time) {}

  private Long server;
  private long epoch;
  private long openAt;
  private long graceEnd;
  private long version;
  private Settings settings;
  private long overlap;
  private final TreeMap<Long, Member> roster = new TreeMap<>();
  private final TreeMap<Long, Logged> records = new TreeMap<>();
  private long head;
  private long tail;

  /** What each call brings with it. */
  public record Call(long server, long now, long candidate, Settings settings, long overlap) {}

  public ControlModel copy() {
    ControlModel copy = new ControlModel();
    copy.server = server;
    copy.epoch = epoch;
    copy.openAt = openAt;
    copy.graceEnd = graceEnd;
    copy.version = version;
    copy.settings = settings;
    copy.overlap = overlap;
    roster.forEach((node, member) -> copy.roster.put(node, member.copy()));
    copy.records.putAll(records);
    copy.head = head;
    copy.tail = tail;
    return copy;
  }

  public Log.Synced sync(Call call, Log.Sync sync) {
    begin(call);
    Stamp position = sync.position();
    if (position.epoch() == epoch && position.seq() > head) {
      recreate(call);
    }
    checkOpen(call);
    boolean differs = !call.settings.equals(settings) || call.overlap != overlap;
    if (differs && !Set.of(sync.node()).containsAll(roster.keySet())) {
      throw new Log.Mismatch("the settings differ");
    }
    settings = call.settings;
    overlap = call.overlap;

    Member self = enroll(sync.node());
    self.last = call.now;
    self.applied = position;
    boolean current = position.epoch() == epoch;
    long afterALease = call.now + settings.lease();
    if (current && self.admitAt <= call.now) {
      for (Member member : roster.values()) {
        if (member.since <= sync.sawVersion()) {
          member.admitAt = Math.min(member.admitAt, afterALease);
        }
      }
    }
    if (current && sync.veteran()) {
      graceEnd = Math.min(graceEnd, afterALease);
    }
    long ride = settings.rideThrough();
    boolean mayRide = ride > 0 && call.now >= openAt + ride && roster.size() >= 2;
    if (mayRide) {
      self.rideEnd = call.now + ride;
    }
    boolean admitted = call.now >= Math.max(self.admitAt, graceEnd);

    long oldest = Math.max(tail, head - settings.logWindow());
    boolean reset = !current || position.seq() < oldest;
    long from = reset ? oldest : position.seq();
    List<Logged> next = records.tailMap(from, false).values().stream().limit(Log.PAGE).toList();
    Records page =
        new Records(
            new Stamp(epoch, from),
            next.stream().mapToLong(Logged::scope).toArray(),
            next.stream().mapToLong(Logged::time).toArray());
    return new Log.Synced(reset, page, head, list(call), call.now, version, admitted, mayRide);
  }

  public Log.Appended append(Call call, long[] scopes) {
    begin(call);
    checkOpen(call);
    Stamp after = new Stamp(epoch, head);
    for (long scope : scopes) {
      records.put(++head, new Logged(scope, call.now));
    }
    tail = Math.max(tail, Math.min(head - settings.logWindow(), tail + 2 * Log.PAGE));
    records.headMap(tail, true).clear();
    return new Log.Appended(after, list(call), call.now, call.now < graceEnd);
  }

  public void leave(Call call, long node) {
    begin(call);
    roster.remove(node);
  }

  private void begin(Call call) {
    if (server == null || server != call.server) {
      recreate(call);
    }
    roster.values().removeIf(member -> member.last + longestLease() <= call.now);
  }

  private void recreate(Call call) {
    server = call.server;
    epoch = call.candidate;
    settings = call.settings;
    overlap = call.overlap;
    openAt = call.now + overlap;
    graceEnd = openAt + longestLease();
    version = 0;
    roster.clear();
    records.clear();
    head = 0;
    tail = 0;
  }

  private Member enroll(long node) {
    version++;
    if (!roster.containsKey(node)) {
      Member member = new Member();
      member.since = version;
      member.admitAt = roster.values().stream().mapToLong(other -> other.rideEnd).max().orElse(0);
      roster.put(node, member);
    }
    return roster.get(node);
  }

  private long longestLease() {
    return Math.max(settings.lease(), settings.rideThrough());
  }

  private void checkOpen(Call call) {
    if (call.now < openAt) {
      throw new IllegalStateException("CLOSED");
    }
  }

  private List<Log.Member> list(Call call) {
    List<Log.Member> list = new ArrayList<>();
    roster.forEach(
        (node, member) ->
            list.add(
                new Log.Member(
                    node, Math.max(0, member.last + settings.lease() - call.now), member.applied)));
    return list;
  }
}
