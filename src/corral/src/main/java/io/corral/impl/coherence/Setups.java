package io.corral.impl.coherence;

import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.corral.impl.config.Durations;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Rules 26 and 27: how long this node may hold a lease or a ride, and how long it must wait for
 * those of others. It holds the least of all setups that the namespace remembers, and waits for the
 * greatest.
 */
final class Setups {
  private static final long MEMORY = MINUTES.toNanos(1);

  /** Long enough for a job that runs once a week. */
  private static final long MEMORY_OF_A_LONE_NODE = DAYS.toNanos(8);

  private final Settings settings;
  private final Supplier<Witnesses> witnesses;
  private List<Setup> remembered = List.of();
  private LongSummaryStatistics leases = new LongSummaryStatistics();
  private LongSummaryStatistics rides = new LongSummaryStatistics();
  private long standing;
  private List<Long> vouchers = List.of();
  private @Nullable String noRide = "it has not heard from Redis yet";
  private boolean witnessed;

  Setups(Settings settings, Supplier<Witnesses> witnesses) {
    this.settings = settings;
    this.witnesses = witnesses;
    measure(List.of(own(witnesses.get())));
  }

  long address() {
    return witnesses.get().own();
  }

  long lease() {
    return leases.getMin();
  }

  long longestLease() {
    return leases.getMax();
  }

  long longestHold() {
    return Math.max(leases.getMax(), rides.getMax());
  }

  long ride() {
    return noRide == null ? rides.getMin() : 0;
  }

  /** How long after a sync every rider needs this node's vouch, whatever its own setup. */
  long standing() {
    return standing;
  }

  /** The nodes at the witnesses' addresses. A ride needs them, even once the roster has not. */
  List<Long> vouchers() {
    return vouchers;
  }

  /** Whether every rider needs the vouch of a witness that knows this node, or is dead. */
  boolean isWitnessed() {
    return witnessed;
  }

  /** Why the setups allow no ride, or null. */
  @Nullable String noRide() {
    return noRide;
  }

  Log.Wish wish() {
    Witnesses mine = witnesses.get();
    List<Setup> own = new ArrayList<>(List.of(own(mine)));
    boolean waitsForNoRide = settings.rideThrough() == 0;
    if (mine.alone() && (settings.byDefault() || waitsForNoRide)) {
      List<Long> needed = (waitsForNoRide ? Witnesses.NONE : mine).addresses();
      own.add(new Setup(waitsForNoRide ? -1 : -2, MEMORY_OF_A_LONE_NODE, 0, 0, 1, needed));
    }
    return new Log.Wish(lease(), ride(), longestLease(), rides.getMax(), remembered, own);
  }

  void onSynced(Log.Synced reply) {
    Witnesses mine = witnesses.get();
    Setup own = own(mine);
    remembered = reply.setups();
    List<Setup> all = new ArrayList<>(List.of(own));
    all.addAll(remembered);
    // A ride that the user has set is a promise that every node, however rare, waits for it.
    all.removeIf(setup -> setup.isTrace() && !settings.byDefault());
    Set<Long> present = new HashSet<>();
    Set<Long> informed = new HashSet<>(mine.vacant());
    vouchers = new ArrayList<>();
    for (Log.Member member : reply.roster()) {
      present.add(member.address());
      if (member.sawVersion() >= reply.since()) {
        informed.add(member.address());
      }
      if (isWitness(member, all)) {
        vouchers.add(member.node());
      }
    }
    noRide = obstacle(all, present, reply.time());
    all.removeIf(Setup::isTrace);
    measure(all);
    // Nobody has ridden under a setup whose names were unknown, as they are before members start.
    all.removeIf(setup -> setup.id() != own.id() && setup.isAnsweredBy(Witnesses::isUnknown));
    all.removeIf(setup -> setup.ride() == 0 || setup.isAnsweredBy(informed::contains));
    witnessed = all.isEmpty();
  }

  private void measure(List<Setup> inUse) {
    leases = new LongSummaryStatistics();
    rides = new LongSummaryStatistics();
    standing = settings.rideThrough();
    for (Setup setup : inUse) {
      leases.accept(setup.lease());
      rides.accept(setup.ride());
      standing = setup.ride() > 0 ? Math.min(standing, setup.ride()) : standing;
    }
  }

  private static boolean isWitness(Log.Member member, List<Setup> setups) {
    for (Setup setup : setups) {
      if (setup.witnesses().contains(member.address())) {
        return true;
      }
    }
    return false;
  }

  private @Nullable String obstacle(List<Setup> binding, Set<Long> present, long now) {
    if (settings.rideThrough() == 0) {
      return settings.byDefault()
          ? "it has no cluster with a list of members, and rideThrough is not set"
          : "rideThrough is 0";
    }
    long ownId = binding.get(0).id();
    for (Setup setup : binding) {
      // Another node has no word from a member whose name it could not look up.
      boolean countsUnknown = setup.id() == ownId || setup.isTrace();
      boolean outvoted =
          setup.isAnsweredBy(
              at -> !present.contains(at) && (countsUnknown || !Witnesses.isUnknown(at)));
      if (outvoted && setup.id() == ownId) {
        return "too few of the cluster's listed members are running in this namespace";
      } else if (outvoted && setup.isTrace()) {
        return "a node outside the cluster has used this namespace, which counts for another "
            + Durations.format(DAYS.toNanos((setup.until() - now) / DAYS.toNanos(1) + 1))
            + " unless every node sets rideThrough";
      } else if (outvoted) {
        return "a node that ran in the last minute listed other members, too few of which are running";
      } else if (setup.ride() == 0 && !setup.isTrace()) {
        return "a node that ran in the last minute cannot ride: it has no cluster, is of an earlier"
            + " version, or has a rideThrough of 0";
      }
    }
    return null;
  }

  private Setup own(Witnesses mine) {
    long until = Math.max(MEMORY, longestHold());
    long times = Scopes.mix(Scopes.mix(settings.lease()) + settings.rideThrough());
    return settings.byDefault() && settings.rideThrough() > 0
        ? new Setup(
            mine.addresses().stream()
                .reduce(times + mine.needed(), (id, at) -> Scopes.mix(id) + at),
            until,
            settings.lease(),
            settings.rideThrough(),
            mine.needed(),
            mine.addresses())
        : new Setup(times, until, settings.lease(), settings.rideThrough(), 0, List.of());
  }
}
