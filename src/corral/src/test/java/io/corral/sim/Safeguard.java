package io.corral.sim;

/**
 * Each condition that a promise rests on, as an edit of the source that removes it. The product has
 * no such switches: {@link Mutant} compiles the edited file. White space does not matter.
 */
enum Safeguard {
  LEASE("LocalTier", "!view.isLeased(now) && needsLease", "false"),
  LEASE_WHEN_A_FLIGHT_LANDS("Rounds", "&& tiers.isLeased()", ""),
  LEASE_MARGIN("LogFollower", "setups.lease()) - Settings.MARGIN", "setups.lease())"),
  LEASE_TIMED_FROM_THE_CALL(
      "LogFollower", "view.extendLease(askedAt", "view.extendLease(loop.now()"),
  LEASE_ONLY_AT_THE_HEAD("LogFollower", "view.stamp().seq() < reply.head()", "false"),
  ACK_WAIT("Confirmations", "silent.put(node, leaseEnd);", ""),
  ACK_ONLY_ONCE_APPLIED(
      "Coherence", "return follower.catchUp(records);", "follower.catchUp(records);"),
  STAMP_BEFORE_LOAD(
      "LoaderCall", "inherited, moment.stamp(), asOf", "inherited, tiers.view().stamp(), asOf"),
  RECORDS_SINCE_A_TRANSACTION_BEGAN("LoaderCall", "&& asOf.isCurrent(tiers.view(), scopes)", ""),
  LEASE_FOR_A_TRANSACTION("LoaderCall", "tiers.isLeased() && !tiers.owes", "!tiers.owes"),
  POSITION_FROM_BEFORE_A_COMMIT("Draft", "asOf.stampIn(tiers.view())", "tiers.view().stamp()"),
  HORIZON("View", "return stamp >= horizon;", "return true;"),
  NO_GAP(
      "View",
      "if (!stamp().reaches(more.after())) {",
      "while (more.after().epoch() == epoch && !stamp().reaches(more.after())) { apply(Records.at(0, stamp(), 99)); } if (more.after().epoch() != epoch) {"),
  EPOCH_OF_A_STAMP("View", "return NOWHERE; }", "return Math.min(base + stamp.seq(), pos); }"),
  NEVER_REWIND("LogFollower", "reply.reset() && !view.stamp().reaches(from)", "reply.reset()"),
  UNKNOWN_TAGS("Scopes", "scopes.add(unknown);", ""),
  POSITION_ON_ARRIVAL("Read", "&& copy.stamp() >= pos", "&& copy.stamp() >= 0"),
  LEASE_ON_ARRIVAL("Read", "return leased &&", "return"),
  LOAD_BEGUN_AFTER_ARRIVAL("Read", "number <= load.arrivals()", "true"),
  SERVER_IDENTITY("ControlModel", "return control.server == server.id();", "return true;"),
  GRACE("ControlModel", "control.openAt + opening.grace;", "control.openAt;"),
  FAILOVER_OVERLAP(
      "ControlModel", "? opening.soonest : opening.latest", "? opening.soonest : opening.soonest"),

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
      "Ride", "List<Long> needed = vouchers();", "List<Long> needed = List.of(peer);"),
  VOUCH_OF_A_DEPARTED_PEER(
      "Ride",
      "node -> node != roster.self()",
      "node -> node != roster.self() && !roster.hasDeparted(node)"),
  VOUCH_ONLY_ONCE_CAUGHT_UP("Ride", "!view.stamp().reaches(vouch.position())", "false"),
  OLDEST_VOUCH("Ride", ".reduce(askedAt, Math::min)", ".reduce(askedAt, Math::max)"),
  NEWER_ROSTER("Ride", "roster.adopt(vouch.members(), vouch.version());", ""),
  END_OF_THE_RIDE(
      "Ride", "rideUntil = askedAt + ride", "rideUntil = askedAt + setups.lease() + ride"),
  LAPSED_NODES_LISTED(
      "ControlModel",
      "Math.max(synced + waitOf(member), Math.max(leaseEndOf(member), member.rideEnd))",
      "leaseEndOf(member)"),
  NEWCOMER_WAITS("ControlModel", "Math.max(self.admitAt, control.graceEnd)", "control.graceEnd"),
  ADMISSION_BY_THE_ADMITTED("ControlModel", "isCurrent() && self.admitAt <= now", "isCurrent()"),
  ADMISSION_ONCE_SEEN("ControlModel", "member.since <= sync.sawVersion()", "true"),
  GRACE_FOR_RIDERS(
      "ControlModel", "control.openAt + opening.grace;", "control.openAt + offered.lease();"),
  VETERAN("LogFollower", "veteran = now < veteranUntil;", "veteran = true;"),
  NO_RIDE_IN_A_YOUNG_EPOCH("ControlModel", "&& now >= control.openAt + wish.longestRide()", ""),

  TRUST_ONLY_A_NEW_CONNECTION("Route", "if (succeeded) {", "if (true) {"),
  TRUST_IN_AN_APPEND("Appender", "!route.trusts(reply.after().epoch(), trustEnd)", "false"),
  CLOSED_AT_A_FIRST_START("ControlModel", "opening.since + overlap.alone()", "0"),
  WAIT_FOR_A_REPLICAS_ROSTER("ControlModel", "earlier.forEach(this::await);", ""),
  WAIT_FOR_REMEMBERED_NODES("ControlModel", "arrival.known().forEach(this::await);", ""),
  ARRIVAL_ONLY_ONCE_ANSWERED("ControlModel", "arrival.reached() == control.epoch", "true"),
  NO_RETURN_TO_AN_ENDED_EPOCH("Route", "if (ended.containsKey(epoch)) {", "if (false) {"),
  WORD_OF_AN_ENDED_EPOCH("Coherence", "route.onEnded(ended.epochs())", "false"),
  EPOCH_BEFORE_THIS_ONE("ControlModel", "control.ended = caller.position().epoch();", ""),
  MARK_ON_AN_ENDED_EPOCH("ControlModel", "control.ended = control.epoch;", ""),
  FLUSH_OF_THE_SAME_SERVER("ControlModel", "&& identity().equals(caller.server())", ""),
  FLUSH_JUST_NOW("ControlModel", "&& now < caller.trustEnd()", ""),
  BACKUP_OF_THE_SAME_PROCESS("ControlModel", "server.run() + \" \"", "\" \""),
  BACKUP_WITH_NO_FORMER_ID("ControlModel", "&& !server.promoted()", ""),
  BACKUP_WITH_NO_CHANGE_OF_ROLE("ControlModel", "+ server.roleChanges()", ""),
  MARK_THAT_NO_REPLICA_GETS("ControlModel", "&& control.touched == control.touchedHere", ""),
  SILENCE_OF_A_SERVER_WITHOUT_INFO(
      "ControlModel", "&& now - control.touched < LONGEST_SILENCE", ""),

  WITNESSES_OF_A_RIDE("Setups", "!present.contains(at) &&", "false &&"),
  WITNESSES_OF_A_NEWCOMER("Setups", "setup.isAnsweredBy(informed::contains)", "setup.needed() > 0"),
  WITNESS_HAS_SEEN_THE_NEWCOMER("Setups", "member.sawVersion() >= reply.since()", "true"),
  VOUCH_OF_A_WITNESS_THAT_HAS_LEFT("Ride", "witnesses = setups.vouchers();", ""),
  PREDECESSOR_AT_THE_SAME_ADDRESS("ControlModel", "member.address == self.address &&", ""),
  TRACE_OF_A_LONE_NODE("Setups", "mine.alone() &&", "false &&"),
  SETUP_FOR_EACH_SET_OF_ADDRESSES(
      "Setups",
      "mine.addresses().stream().reduce(times + mine.needed(), (id, at) -> Scopes.mix(id) + at)",
      "times + 1"),
  SETUPS_OUTLIVE_THE_EPOCH(
      "ControlModel", "wish.remembered().forEach(setup -> remember(setup, 0));", ""),
  SHORTEST_RIDE("Setups", "rides.getMin()", "settings.rideThrough()"),
  SHORTEST_LEASE("Setups", "leases.getMin()", "settings.lease()"),
  LONGEST_GRACE(
      "Setups",
      "Math.max(leases.getMax(), rides.getMax())",
      "Math.max(settings.lease(), settings.rideThrough())"),
  LONGEST_VOUCH("Ride", "loop.now() + setups.longestLease()", "loop.now() + setups.lease()"),
  RIDES_AS_THE_FIRST_RELEASE_SEES_THEM(
      "ControlModel", "member.rideEnd - control.settings.longestHold()", "0"),
  SETUP_OF_THE_FIRST_RELEASE(
      "ControlModel", "mergeSetups(wish, hasFirstRelease);", "mergeSetups(wish, false);"),

  FLOORS_OF_THE_ARCHIVE("Archive", "archived.floors()[place] <= stamp.seq()", "true"),
  SOFT_FLOORS_OF_THE_ARCHIVE("Archive", "Scopes.hardAndSoft(scopes)", "Arrays.stream(scopes)"),
  UNKNOWN_PARTS_BELOW_THE_HORIZON("Archive", "scope == Scopes.ANY_RECORD", "false"),
  FLOOR_OF_A_FULL_BUCKET("ArchiveModel", "items.remove(0).floor", "items.remove(0).floor * 0"),
  RECORDS_THAT_WERE_NEVER_FOLDED("ArchiveModel", "Math.max(forgotten, floor)", "floor"),
  PEER_LOGS_WHAT_REDIS_MISSED("Unlogged", "return due;", "return false;"),
  NOTHING_OLD_UNTIL_IT_IS_LOGGED("Tiers", "coherence.unlogged() > 0", "false"),
  STAMP_OF_A_PEERS_COPY(
      "Tiers",
      "if (copy == null || !isFresh(copy)) {",
      "if (copy != null) { return copy.stored().at(view().stamp()); } else if (copy == null) {"),
  NEWCOMER_HEARS_OF_AN_OUTAGE("Once", "Coherence", "withoutRedisAt != Long.MIN_VALUE", "false"),
  DEADLINE_OF_A_LOOK("Up", "TimelyStore", "line.wasted - wastedBefore > PATIENCE ||", ""),

  STALE_ONLY_IF_VALID("Rounds", "&& tiers.isValid(copy)", ""),
  STALE_ONLY_WITH_A_LEASE(
      "Rounds",
      "&& read.wants(copy) && tiers.mayServe(read.query().isNested())",
      "&& read.wants(copy)"),
  PRESENT_ONLY_IF_FRESH("Presence", "|| !tiers.isFresh(copy)", ""),
  PRESENT_ONLY_WITH_A_LEASE("Presence", "tiers.isLeased() &&", ""),
  END_OF_A_WINDOW("Staleness", "&& loop.now() < copy.staleSince() + window", ""),
  SOFT_RECORDS("View", "stamp < floors.of(Scopes.soft(scope))", "false"),
  CHILDREN_ARE_NOTED("Reader", "parent.use(answer);", ""),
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
  STAMP_BEFORE_THE_LOOK("LoaderCall", "looked ? order.placed() : called", "called"),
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
  NOTHING_OLD_UNTIL_THAT_IS_CONFIRMED("Tiers", "switchBacks.covers(copy)", "false"),
  ARRIVAL_BEFORE_THAT_RECORD("Rounds", "read.number() > lastWhileOwed &&", ""),
  OWED_THOUGH_OUTRANKED("ModeTable", "owed.contains(one) ||", ""),
  SWITCH_BACK_OF_AN_EARLIER_RELEASE("SwitchBacks", "before.modeOf(cache) == Mode.BYPASS", "false"),
  COOLDOWN_AT_THE_ARBITER("Interval", "Arbiter", "cooldowns.remaining(petition.slot())", "0"),
  PERMIT_RETAKEN_AFTER_CHILDREN("Limit", "Children", "permit.retake(this::deliver);", "deliver();"),
  SECOND_LOOK_AT_REDIS("Once", "Flight", "(waited || elected.vacantSince() >= lookedAt)", "false"),
  SECOND_LOOK_UNLESS_THE_KEY_WAS_VACANT("Once", "Arbiter", "onVacated(petition.slot());", ""),
  WITHDRAWAL_AFTER_A_HIT("Leak", "Flight", "ahead.withdraw();", ""),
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
  SILENT_SUBSCRIPTION("Once", "Subscription", "--ticksLeft == 0", "false"),
  RENEWAL_ENDS("Leak", "Campaign", "renewal.cancel();", "");

  final String promise;
  private final String file;
  private final String code;
  private final String without;

  Safeguard(String file, String code, String without) {
    this("Fresh", file, code, without);
  }

  Safeguard(String promise, String file, String code, String without) {
    this.promise = promise;
    this.file = file;
    this.code = code;
    this.without = without;
  }

  Mutant mutant() {
    return new Mutant(file, code, without, promise.equals("Purged") ? EdgeRun.class : Run.class);
  }
}
