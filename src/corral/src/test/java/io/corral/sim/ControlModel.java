package io.corral.sim;

import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Overlap;
import io.corral.impl.coherence.Setup;
import io.corral.impl.coherence.Stamp;
import io.corral.sim.Control.Member;
import java.util.ArrayList;
import java.util.List;

/** Today's scripts, from server.lua to leave.lua. */
final class ControlModel implements Scripts {
  private static final long LONGEST_SILENCE = World.seconds(1);

  private final Control control;
  private final Identity server;
  private final Log.Asker caller;
  private final Control.Shared offered;
  private final Overlap overlap;
  private final long candidate;
  private final long now;

  ControlModel(Control control, Call call) {
    this.control = control;
    this.server = call.server();
    this.caller = call.caller();
    this.offered = call.setup().shared();
    this.overlap = call.setup().overlap();
    this.candidate = call.candidate();
    this.now = call.now();
    if (control.epoch == 0
        || !hasStayedHere()
        || (isCurrent() && caller.position().seq() > control.head)) {
      recreate();
    } else {
      markAsHere();
    }
  }

  @Override
  public Log.Synced sync(Log.Sync sync) {
    Log.Arrival arrival = sync.arrival();
    Log.Wish wish = sync.wish();
    if ((isCurrent() && sync.sawVersion() > control.version)
        || (arrival.ended() == control.epoch && arrival.endedFor() >= overlap.longest())) {
      recreate();
    } else if (arrival.ended() == control.epoch) {
      control.ended = control.epoch;
    }
    prune();
    boolean hasFirstRelease =
        control.roster.values().stream().anyMatch(member -> member.at == null);
    mergeSetups(wish, hasFirstRelease);
    if (isOpening()) {
      arrival.known().forEach(this::await);
      if (arrival.reached() == control.epoch) {
        control.opening.nodes.put(sync.node(), false);
      }
      planOpening();
    }
    checkOpen();
    if (!hasFirstRelease) {
      control.settings = offered;
    }

    Member self = control.enroll(sync.node());
    self.at = now;
    self.wait = caller.longestHold();
    self.leaseEnd = Math.max(self.leaseEnd, now + wish.lease());
    self.applied = caller.position();
    self.address = sync.address();
    self.saw = isCurrent() ? sync.sawVersion() : 0;
    control.roster.values().removeIf(member -> isPredecessor(member, self));
    admit(self, sync);
    boolean mayRide =
        wish.ride() > 0 && now >= control.openAt + wish.longestRide() && control.roster.size() >= 2;
    if (mayRide) {
      self.rideEnd = Math.max(self.rideEnd, now + wish.ride());
    }
    saveRoster();
    return new Log.Synced(
        control.mustReset(caller.position(), offered.logWindow()),
        control.pageAfter(caller.position(), offered.logWindow()),
        control.head,
        list(),
        now,
        identity(),
        control.version,
        self.since,
        Math.max(0, Math.max(self.admitAt, control.graceEnd) - now),
        mayRide,
        List.copyOf(control.setups.values()),
        control.ended);
  }

  @Override
  public Log.Appended append(long[] scopes) {
    if (isOpening()) {
      planOpening();
    }
    checkOpen();
    Stamp after = control.add(scopes, now);
    long folded = control.archive.fold(control);
    control.trimTo(Math.min(control.head - control.settings.logWindow(), folded));
    return new Log.Appended(after, list(), now, now < control.graceEnd);
  }

  @Override
  public void leave(long node) {
    prune();
    control.roster.remove(node);
    saveRoster();
    if (isOpening()) {
      control.opening.nodes.put(node, false);
      planOpening();
    }
  }

  private boolean hasStayedHere() {
    if (server.id() == 0) {
      return control.server == 0
          && control.touched == control.touchedHere
          && now - control.touched < LONGEST_SILENCE;
    }
    if (process().equals(control.process) && !server.promoted()) {
      control.server = server.id();
    }
    return control.server == server.id();
  }

  private void markAsHere() {
    if (server.id() == 0) {
      control.touched = now;
      control.touchedHere = now;
    } else if (control.process == null) {
      control.process = process();
    }
  }

  private String process() {
    return server.run() + " " + server.roleChanges();
  }

  private String identity() {
    return server.id() == 0 ? "" : Long.toString(server.id());
  }

  private boolean isCurrent() {
    return caller.position().epoch() == control.epoch;
  }

  private void recreate() {
    Control.Opening opening = new Control.Opening();
    opening.since = now;
    opening.soonest = now;
    opening.latest = now;
    List<Long> earlier = new ArrayList<>(isOpening() ? control.opening.awaited() : List.of());
    control.roster.forEach(
        (node, member) -> {
          if (endOf(member) + overlap.longest() > now) {
            earlier.add(node);
            opening.grace = Math.max(opening.grace, waitOf(member));
          }
        });
    control.begin(candidate, server.id(), offered);
    control.opening = opening;
    earlier.forEach(this::await);
    planOpening();
    markAsHere();
  }

  private boolean isOpening() {
    return control.opening != null && now < control.openAt;
  }

  private void await(long node) {
    Control.Opening opening = control.opening;
    opening.soonest = Math.max(opening.soonest, opening.since + overlap.together());
    opening.nodes.putIfAbsent(node, true);
  }

  private void planOpening() {
    Control.Opening opening = control.opening;
    opening.soonest = Math.max(opening.soonest, opening.since + overlap.alone());
    opening.latest = Math.max(opening.latest, opening.since + overlap.longest());
    opening.grace = Math.max(opening.grace, caller.longestHold());
    control.openAt = Math.max(now, opening.awaited().isEmpty() ? opening.soonest : opening.latest);
    if (server.id() != 0 && identity().equals(caller.server()) && now < caller.trustEnd()) {
      control.openAt = now;
    }
    control.graceEnd = control.openAt + opening.grace;
    if (caller.position().epoch() != 0 && control.ended != control.epoch) {
      control.ended = caller.position().epoch();
    }
  }

  private void checkOpen() {
    if (now < control.openAt) {
      long soonest = control.opening == null ? control.openAt : control.opening.soonest;
      throw new Log.Closed(control.epoch, control.ended, Math.max(0, soonest - now), "CLOSED");
    }
  }

  private boolean isPredecessor(Member member, Member self) {
    return member.address == self.address
        && self.address != 0
        && member.since < self.since
        && member.leaseEnd <= now;
  }

  private void admit(Member self, Log.Sync sync) {
    long afterALease = now + sync.wish().longestLease();
    if (isCurrent() && self.admitAt <= now) {
      for (Member member : control.roster.values()) {
        if (member.since <= sync.sawVersion()) {
          member.admitAt = Math.min(member.admitAt, afterALease);
        }
      }
    }
    boolean witnessed = sync.witnessed() && self.since <= self.saw;
    if (witnessed) {
      self.admitAt = Math.min(self.admitAt, afterALease);
    }
    if (witnessed || (isCurrent() && sync.veteran())) {
      control.graceEnd = Math.min(control.graceEnd, afterALease);
    }
  }

  private void mergeSetups(Log.Wish wish, boolean hasFirstRelease) {
    wish.remembered().forEach(setup -> remember(setup, 0));
    wish.own().forEach(setup -> remember(setup, now));
    if (hasFirstRelease) {
      Control.Shared theirs = control.settings;
      long memory = wish.own().get(0).until();
      remember(new Setup(0, memory, theirs.lease(), theirs.rideThrough(), 0, List.of()), now);
    }
    control.setups.values().removeIf(setup -> setup.until() <= now);
  }

  private void remember(Setup it, long from) {
    control.setups.merge(
        it.id(),
        new Setup(it.id(), from + it.until(), it.lease(), it.ride(), it.needed(), it.witnesses()),
        (held, added) -> added.until() > held.until() ? added : held);
  }

  private void prune() {
    control.roster.values().removeIf(member -> endOf(member) <= now);
  }

  private void saveRoster() {
    for (Member member : control.roster.values()) {
      if (member.at != null) {
        member.last =
            Math.max(
                member.leaseEnd - control.settings.lease(),
                member.rideEnd - control.settings.longestHold());
      }
    }
  }

  private long endOf(Member member) {
    long synced = member.at == null ? member.last : member.at;
    return Math.max(synced + waitOf(member), Math.max(leaseEndOf(member), member.rideEnd));
  }

  private long waitOf(Member member) {
    return member.at == null ? control.settings.longestHold() : member.wait;
  }

  private long leaseEndOf(Member member) {
    return member.at == null ? member.last + control.settings.lease() : member.leaseEnd;
  }

  private List<Log.Member> list() {
    List<Log.Member> list = new ArrayList<>();
    control.roster.forEach(
        (node, member) -> {
          if (endOf(member) > now) {
            long leaseLeft = Math.max(0, leaseEndOf(member) - now);
            list.add(new Log.Member(node, leaseLeft, member.applied, member.address, member.saw));
          }
        });
    return list;
  }
}
