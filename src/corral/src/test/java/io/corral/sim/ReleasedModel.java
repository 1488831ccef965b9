package io.corral.sim;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Stamp;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The scripts of the first release, which may run on the same control hash as today's. */
final class ReleasedModel implements Scripts {
  private final Control control;
  private final Call call;
  private final Control.Shared offered;
  private final long now;

  ReleasedModel(Control control, Call call) {
    this.control = control;
    this.call = call;
    this.offered = call.setup().shared();
    this.now = call.now();
    if (control.epoch == 0 || control.server != call.server().id()) {
      recreate();
    }
  }

  @Override
  public Log.Synced sync(Log.Sync sync) {
    Stamp position = call.caller().position();
    if (position.epoch() == control.epoch && position.seq() > control.head) {
      recreate();
    }
    checkOpen();
    if (!offered.equals(control.settings) && !Set.of(sync.node()).containsAll(listed())) {
      throw new Log.Refusal("DIFFERS");
    }
    prune();
    control.settings = offered;
    Control.Member self = control.enroll(sync.node());
    self.last = now;
    self.applied = position;
    boolean current = position.epoch() == control.epoch;
    if (current && self.admitAt <= now) {
      control.roster.values().stream()
          .filter(member -> member.since <= sync.sawVersion())
          .forEach(member -> member.admitAt = Math.min(member.admitAt, now + offered.lease()));
    }
    if (current && sync.veteran()) {
      control.graceEnd = Math.min(control.graceEnd, now + offered.lease());
    }
    long ride = offered.rideThrough();
    boolean mayRide = ride > 0 && now >= control.openAt + ride && control.roster.size() >= 2;
    if (mayRide) {
      self.rideEnd = now + ride;
    }
    return new Log.Synced(
        control.mustReset(position, offered.logWindow()),
        control.pageAfter(position, offered.logWindow()),
        control.head,
        list(),
        now,
        "",
        control.version,
        0,
        now >= Math.max(self.admitAt, control.graceEnd) ? 0 : 1,
        mayRide,
        List.of(),
        0);
  }

  @Override
  public Log.Appended append(long[] scopes) {
    checkOpen();
    Stamp after = control.add(scopes, now);
    control.trimTo(control.head - control.settings.logWindow());
    return new Log.Appended(after, list(), now, now < control.graceEnd);
  }

  @Override
  public void leave(long node) {
    prune();
    control.roster.remove(node);
  }

  private void recreate() {
    control.begin(call.candidate(), call.server().id(), offered);
    control.setups.clear();
    control.ended = 0;
    control.openAt = now + offered.overlap();
    control.graceEnd = control.openAt + offered.longestHold();
  }

  private void checkOpen() {
    if (now < control.openAt) {
      throw new IllegalStateException("CLOSED");
    }
  }

  private void prune() {
    control.roster.keySet().retainAll(listed());
  }

  private List<Long> listed() {
    return control.roster.keySet().stream()
        .filter(node -> control.roster.get(node).last + control.settings.longestHold() > now)
        .toList();
  }

  private List<Log.Member> list() {
    List<Log.Member> list = new ArrayList<>();
    for (long node : listed()) {
      Control.Member member = control.roster.get(node);
      long leaseLeft = Math.max(0, member.last + control.settings.lease() - now);
      list.add(new Log.Member(node, leaseLeft, member.applied, 0, 0));
    }
    return list;
  }
}
