package io.corral.sim;

import io.corral.impl.changes.StreamState;
import io.corral.impl.coherence.Log;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.purge.Cursors;
import io.corral.impl.value.CacheKey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** One simulated Redis primary. */
public final class SimRedis {
  /** Its data at some moment. */
  public record Snapshot(
      Control control,
      Map<CacheKey, byte[]> entries,
      ModeTable modes,
      Map<String, StreamState> streams,
      Cursor cursor) {
    public static final Snapshot EMPTY =
        new Snapshot(new Control(), Map.of(), ModeTable.EMPTY, Map.of(), Cursor.NONE);
  }

  /** That of the one edge. */
  record Cursor(long holder, long until, Stamp done) {
    static final Cursor NONE = new Cursor(0, 0, Stamp.NONE);
  }

  private final World world;
  private final long clockOffset;
  private Identity identity;
  private Control control = new Control();
  private Map<CacheKey, byte[]> entries = new LinkedHashMap<>();
  private ModeTable modes = ModeTable.EMPTY;
  private Map<String, StreamState> streams = new TreeMap<>();
  private Cursor cursor = Cursor.NONE;
  private final List<SimPubSub.Subscriber> subscribers = new ArrayList<>();
  private boolean up = true;

  SimRedis(World world, boolean tellsWhoItIs) {
    this.world = world;
    this.clockOffset = World.seconds(1e9) + world.random().nextLong(World.seconds(5));
    this.identity =
        tellsWhoItIs ? new Identity(1, false, 1, 0).restarted(newId()) : Identity.UNTOLD;
  }

  Scripts scripts(SimSetup setup, Log.Asker caller) {
    return Scripts.of(control, new Scripts.Call(identity, now(), newId(), setup, caller));
  }

  Log.Archived floors(long epoch, long[] scopes) {
    return Scripts.floors(control, epoch, scopes);
  }

  long epoch() {
    return control.epoch;
  }

  boolean tellsWhoItIs() {
    return identity.id() != 0;
  }

  /** Whether its log is sound, and so old that no lease or ride of an earlier one can be left. */
  boolean isSettled() {
    return up
        && control.epoch != 0
        && control.server == identity.id()
        && now() > control.openAt + World.seconds(7);
  }

  boolean hasLeased(SimNode node) {
    Control.Member member = control.roster.get(node.id());
    return member != null && member.leaseEnd > now();
  }

  /** Entries never expire here: nothing may rely on Redis to end them. */
  public Map<CacheKey, byte[]> entries() {
    return entries;
  }

  ModeTable merge(ModeTable more) {
    modes = modes.merge(more);
    return modes;
  }

  List<StreamState> report(List<StreamState> reports) {
    reports.stream()
        .filter(report -> report.outranks(streams.get(report.name())))
        .forEach(report -> streams.put(report.name(), report));
    return List.copyOf(streams.values());
  }

  Cursors.Claimed claim(long node, long lease, Stamp done) {
    boolean taken = cursor.holder == node || (lease > 0 && cursor.until <= world.now());
    if (taken) {
      cursor = new Cursor(node, world.now() + lease, done.equals(Stamp.NONE) ? cursor.done : done);
    }
    return new Cursors.Claimed(taken && lease > 0, cursor.done);
  }

  List<SimPubSub.Subscriber> subscribers() {
    return subscribers;
  }

  boolean isUp() {
    return up;
  }

  public Snapshot snapshot() {
    return new Snapshot(
        control.copy(), new LinkedHashMap<>(entries), modes, Map.copyOf(streams), cursor);
  }

  public void kill() {
    up = false;
    subscribers.clear();
  }

  /** Starts with some earlier data, and a new identity. */
  public void startFrom(Snapshot snapshot) {
    restore(snapshot);
    identity = identity.restarted(newId());
    up = true;
  }

  /** The same as a replica, which lacks what its primary kept to itself. */
  void takeOverFrom(Snapshot replicated) {
    startFrom(replicated);
    control.touchedHere = 0;
  }

  public void backUp() {
    identity = identity.backedUp(newId());
  }

  void demoteAndPromote(Snapshot ofItsPrimary, boolean byCommand) {
    restore(ofItsPrimary);
    identity = identity.demotedAndPromoted(newId(), byCommand);
  }

  private void restore(Snapshot snapshot) {
    control = snapshot.control.copy();
    modes = snapshot.modes;
    streams = new TreeMap<>(snapshot.streams);
    cursor = snapshot.cursor;
    rollBackEntries(snapshot);
  }

  private long now() {
    return world.now() + clockOffset;
  }

  private long newId() {
    return world.random().nextLong() | 1;
  }

  public void rollBackEntries(Snapshot snapshot) {
    entries = new LinkedHashMap<>(snapshot.entries);
  }

  public void flush() {
    evictControl();
    entries.clear();
    cursor = Cursor.NONE;
    modes = ModeTable.EMPTY;
    streams.clear();
  }

  public void evictControl() {
    control = new Control();
  }
}
