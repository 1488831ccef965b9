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
  private record Member(long leaseEnd, Stamp applied) {}

  private Long server;
  private long epoch;
  private long openAt;
  private Settings settings;
  private TreeMap<Long, Member> roster = new TreeMap<>();
  private TreeMap<Long, Long> records = new TreeMap<>();
  private long head;
  private long tail;

  /** What each call brings with it. */
  public record Call(long server, long now, long candidate, Settings settings) {}

  public ControlModel copy() {
    ControlModel copy = new ControlModel();
    copy.server = server;
    copy.epoch = epoch;
    copy.openAt = openAt;
    copy.settings = settings;
    copy.roster = new TreeMap<>(roster);
    copy.records = new TreeMap<>(records);
    copy.head = head;
    copy.tail = tail;
    return copy;
  }

  public Log.Synced sync(Call call, long node, Stamp position) {
    begin(call);
    if (position.epoch() == epoch && position.seq() > head) {
      recreate(call);
    }
    checkOpen(call);
    roster.values().removeIf(member -> member.leaseEnd <= call.now);
    if (!call.settings.equals(settings) && !Set.of(node).containsAll(roster.keySet())) {
      throw new Log.Refusal("the settings differ");
    }
    settings = call.settings;
    roster.put(node, new Member(call.now + settings.lease(), position));

    long oldest = Math.max(tail, head - settings.logWindow());
    boolean reset = position.epoch() != epoch || position.seq() < oldest;
    long from = reset ? oldest : position.seq();
    long[] scopes =
        records.tailMap(from, false).values().stream().limit(Log.PAGE).mapToLong(s -> s).toArray();
    return new Log.Synced(
        reset, new Records(new Stamp(epoch, from), scopes), head, list(call), call.now);
  }

  public Log.Appended append(Call call, long[] scopes) {
    begin(call);
    checkOpen(call);
    Stamp after = new Stamp(epoch, head);
    for (long scope : scopes) {
      records.put(++head, scope);
    }
    tail = Math.max(tail, Math.min(head - settings.logWindow(), tail + 2 * Log.PAGE));
    records.headMap(tail, true).clear();
    return new Log.Appended(after, list(call), Math.max(0, openAt + settings.lease() - call.now));
  }

  public void leave(Call call, long node) {
    begin(call);
    roster.remove(node);
  }

  private void begin(Call call) {
    if (server == null || server != call.server) {
      recreate(call);
    }
  }

  private void recreate(Call call) {
    server = call.server;
    epoch = call.candidate;
    settings = call.settings;
    openAt = call.now + settings.failoverOverlap();
    roster.clear();
    records.clear();
    head = 0;
    tail = 0;
  }

  private void checkOpen(Call call) {
    if (call.now < openAt) {
      throw new IllegalStateException("CLOSED");
    }
  }

  private List<Log.Member> list(Call call) {
    List<Log.Member> list = new ArrayList<>();
    roster.forEach(
        (node, member) -> {
          if (member.leaseEnd > call.now) {
            list.add(new Log.Member(node, member.leaseEnd - call.now, member.applied));
          }
        });
    return list;
  }
}
