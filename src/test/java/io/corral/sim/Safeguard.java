package io.corral.sim;

/**
 * Each condition that a promise rests on, as an edit of the source that removes it. The product has
 * no such switches: {@link Mutant} compiles the edited file. White space does not matter.
 */
enum Safeguard {
  LEASE("LocalTier", "!view.isLeased(now) && needsLease", "false"),
  LEASE_WHEN_A_FLIGHT_LANDS("Rounds", "&& tiers.isLeased()", ""),
  LEASE_MARGIN(
      "LogFollower", "askedAt + settings.lease() - Settings.MARGIN", "askedAt + settings.lease()"),
  LEASE_TIMED_FROM_THE_CALL(
      "LogFollower", "view.extendLease(askedAt", "view.extendLease(loop.now()"),
  LEASE_ONLY_AT_THE_HEAD("LogFollower", "view.stamp().seq() < reply.head()", "false"),
  ACK_WAIT("Confirmations", "silent.put(node, leaseEnd);", ""),
  ACK_ONLY_ONCE_APPLIED(
      "Coherence", "return follower.catchUp(records);", "follower.catchUp(records);"),
  STAMP_BEFORE_LOAD(
      "Loading",
      "inherited, moment.stamp(), begunAt)",
      "inherited, tiers.view().stamp(), begunAt)"),
  HORIZON("View", "return stamp >= horizon;", "return true;"),
  NO_GAP(
      "View",
      "if (!stamp().reaches(more.after())) {",
      "while (more.after().epoch() == epoch && !stamp().reaches(more.after())) { apply(Records.at(0, stamp(), 99)); } if (more.after().epoch() != epoch) {"),
  EPOCH_OF_A_STAMP("View", "return NOWHERE; }", "return Math.min(base + stamp.seq(), pos); }"),
  NEVER_REWIND("LogFollower", "reply.reset() && !view.stamp().reaches(from)", "reply.reset()"),
  UNKNOWN_TAGS("Scopes", "scopes.add(UNKNOWN_TAGS);", ""),
  POSITION_ON_ARRIVAL("Read", "&& copy.stamp() >= pos", "&& copy.stamp() >= 0"),
  LEASE_ON_ARRIVAL("Read", "return leased &&", "return"),
  LOAD_BEGUN_AFTER_ARRIVAL("Read", "number <= load.arrivals()", "true"),
  SERVER_IDENTITY("ControlModel", "|| server != call.server", ""),
  GRACE("ControlModel", "graceEnd = openAt + longestLease();", "graceEnd = openAt;"),
  FAILOVER_OVERLAP("ControlModel", "openAt = call.now + overlap;", "openAt = call.now;"),

  DELETE_ONLY_ONCE_CONFIRMED(
      "Relaying",
      "confirmed = invalidate.apply(batch.invalidation());",
      "confirmed = Future.succeededFuture(); invalidate.apply(batch.invalidation());"),
  POLL_FOR_ROWS("Drained", "Relaying", "poll = loop.schedule(pollInterval, this::start);", ""),

  WARM_ONLY_WHILE_LEASED("LogFollower", "view.isLeased(now) && from.seq() == 0", "from.seq() == 0"),
  STAMP_NOT_PAST_THE_POSITION("View", "Math.min(base + stamp.seq(), pos)", "base + stamp.seq()"),
  OLD_STAMP_NOT_PAST_ITS_END(
      "View", "Math.min(old.base + stamp.seq(), old.end)", "old.base + stamp.seq()"),
  APPEND_AGAIN(
      "Confirmations", "end(succeededFuture(owedIfLost));", "end(succeededFuture(NOTHING));"),
  SYNC_AFTER_THE_LEASES(
      "Confirmations",
      "hurried = true;",
      "hurried = true; if (!inGrace) { end(succeededFuture(NOTHING)); }"),
  ADMITTED("Confirmations", "reply.admitted() &&", ""),
  WAIT_FOR_OWN_VOUCHES("Confirmations", "end > loggedAt", "false"),
  VOUCHES_ENDED_SINCE_THE_APPEND("Confirmations", "end > loggedAt", "end > loop.now()"),
  VOUCH_OF_EVERY_PEER(
      "Ride", "List<Long> needed = roster.otherMembers();", "List<Long> needed = List.of(peer);"),
  VOUCH_OF_A_DEPARTED_PEER(
      "Roster",
      "filter(node -> node != self).toList()",
      "filter(node -> node != self && !departed.contains(node)).toList()"),
  VOUCH_ONLY_ONCE_CAUGHT_UP("Ride", "!view.stamp().reaches(vouch.position())", "false"),
  OLDEST_VOUCH("Ride", ".reduce(askedAt, Math::min)", ".reduce(askedAt, Math::max)"),
  NEWER_ROSTER("Ride", "roster.adopt(vouch.members(), vouch.version());", ""),
  END_OF_THE_RIDE(
      "Ride",
      "rideUntil = askedAt + settings.rideThrough()",
      "rideUntil = askedAt + settings.lease() + settings.rideThrough()"),
  LAPSED_NODES_LISTED(
      "ControlModel", "member.last + longestLease()", "member.last + settings.lease()"),
  NEWCOMER_WAITS("ControlModel", "Math.max(self.admitAt, graceEnd)", "graceEnd"),
  ADMISSION_BY_THE_ADMITTED("ControlModel", "current && self.admitAt <= call.now", "current"),
  ADMISSION_ONCE_SEEN("ControlModel", "member.since <= sync.sawVersion()", "true"),
  GRACE_FOR_RIDERS(
      "ControlModel",
      "graceEnd = openAt + longestLease();",
      "graceEnd = openAt + settings.lease();"),
  VETERAN("LogFollower", "veteran = now < veteranUntil;", "veteran = true;"),
  NO_RIDE_IN_A_YOUNG_EPOCH("ControlModel", "&& call.now >= openAt + ride", ""),

  STALE_ONLY_IF_VALID("Rounds", "&& tiers.isValid(copy)", ""),
  STALE_ONLY_WITH_A_LEASE(
      "Rounds", "&& read.wants(copy) && tiers.mayServe(read)", "&& read.wants(copy)"),
  END_OF_A_WINDOW("Staleness", "&& loop.now() < copy.staleSince() + window", ""),
  SOFT_RECORDS("View", "stamp < floors.of(Scopes.soft(scope))", "false"),
  SCOPES_OF_CHILDREN("Parent", ".forEach(scopes::add);", ";"),
  PARENT_OF_A_STALE_CHILD("Parent", "child.stale() ? Stored.Trust.STALE :", ""),
  RECENTLY_INVALIDATED("Lifetimes", "now < lagEnd(scopes) ||", ""),
  RECENTLY_INVALIDATED_WITHOUT_A_LEASE("Lifetimes", "|| !coherence.view().isLeased(now)", ""),
  RECORDS_DURING_A_WRITE(
      "Draft",
      "!tiers.view().isOnlyRecordSince(begun, own, appended, stored.scopes(key))",
      "false"),
  EPOCH_OF_A_WRITE("View", "from.epoch() != epoch ||", ""),
  HORIZON_DURING_A_WRITE("View", "|| since < horizon", ""),
  TAGS_OF_A_WRITTEN_VALUE("Lifetimes", "if (written.tags().isEmpty())", "if (false)"),
  END_OF_A_LATE_WRITE(
      "LateWrites", "doubt.end(); writing.invalidate(List.of(key));", "doubt.end();"),
  LATE_WRITE_WITHOUT_AN_ANSWER("LateWrites", "doubt.start();", ""),
  PARTS_OF_A_WRITTEN_VALUE("Nesting", "? Scopes.ANY_RECORD : scope", "? scope : scope"),
  NESTING_IN_THE_LOG(
      "Nesting",
      "coherence.invalidate(new long[] {scope})",
      "io.vertx.core.Future.succeededFuture()"),
  LOOK_IN_THE_QUEUE("Loading", "queued.needLook() ? queued.find", "false ? queued.find"),
  STAMP_BEFORE_THE_LOOK("Loading", "looked ? order.placed() : called", "called"),
  NO_MISS_WITHOUT_THE_QUEUE("QueuedWrites", "failure -> isInUse()", "failure -> false"),
  DRAINER_ANNOUNCES("Delivery", "? taken.unannounced() :", "? List.<Change>of() :"),
  REPLICA_LAG_FROM_DELIVERY("Delivery", ": taken.writes();", ": taken.unannounced();"),
  FIRST_WRITE_STAYS(
      "Order",
      "MemoryQueue",
      "line.writes.size() == 2 ? line.writes.get(1) : null;",
      "line.writes.size() == 2 ? line.writes.get(1) : null; if (line != null && second == null) { remove(line, 0); line.announced = 0; }"),
  ONLY_THE_FIRST_WRITE("Order", "MemoryQueue", "line.writes.get(0).equals(change) &&", ""),
  FAILED_WRITES_STAY("Delivery", "passing = failure;", "written.add(change);"),
  LAST_PURGE(
      "Purged", "Plan", "new Round(lastPurge, start)", "new Round(() -> SECOND_PURGE, start)"),
  FLUSH_WITHOUT_A_CURSOR("Purged", "Plan", "if (flushOwed || (", "flushOwed = false; if (("),
  CURSOR_OF_A_PREDECESSOR(
      "Purged", "Purger", "new Plan(view, view.locate(known),", "new Plan(view, view.pos(),"),
  NO_HIT_IN_BYPASS("Bypass", "Tiers", "|| mode == Mode.BYPASS", ""),
  INVALIDATION_AFTER_BYPASS(
      "Modes", "coherence.invalidate(SwitchBacks.scopesOf(due))", "Future.<Void>succeededFuture()"),
  NOTHING_OLD_UNTIL_THAT_IS_CONFIRMED("Tiers", "return switchBacks.covers(copy);", "return false;"),
  ARRIVAL_BEFORE_THAT_RECORD("Rounds", "read.number() > lastWhileOwed &&", ""),
  OWED_THOUGH_OUTRANKED("ModeTable", "owed.contains(one) ||", ""),
  SWITCH_BACK_OF_AN_EARLIER_RELEASE("SwitchBacks", "before.modeOf(cache) == Mode.BYPASS", "false"),
  COOLDOWN_AT_THE_ARBITER("Interval", "Arbiter", "cooldowns.remaining(petition.slot())", "0"),
  PERMIT_RETAKEN_AFTER_CHILDREN("Limit", "Children", "permit.retake(this::deliver);", "deliver();"),
  SECOND_LOOK_AT_REDIS(
      "Once", "Flight", "return fromRedisOr(this::loadInTurn);", "return loadInTurn();"),
  PERMIT_HELD_PAST_THE_TIMEOUT(
      "Limit",
      "LoadLimiter",
      "timeOut(\"got no answer from its loader\");",
      "timeOut(\"got no answer from its loader\"); release();"),
  FOLLOWERS_TIMEOUT_ON_SILENCE(
      "Ends",
      "Campaign",
      "elect(leader.ticket());",
      "if (failure == null) { elect(leader.ticket()); }"),
  RENEWAL_ENDS("Leak", "Campaign", "renewal.cancel();", "");

  final String promise;
  final String file;
  final String code;
  final String without;

  Safeguard(String file, String code, String without) {
    this("Fresh", file, code, without);
  }

  Safeguard(String promise, String file, String code, String without) {
    this.promise = promise;
    this.file = file;
    this.code = code;
    this.without = without;
  }

  /** The kind of run whose seeds reach this code. */
  Class<?> run() {
    return file.equals("Relaying")
        ? OutboxRun.class
        : promise.equals("Purged") ? EdgeRun.class : Run.class;
  }
}
