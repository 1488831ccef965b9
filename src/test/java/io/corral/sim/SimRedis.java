package io.corral.sim;

import io.corral.impl.cache.ModeTable;
import io.corral.impl.coherence.Settings;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.flight.CacheKey;
import io.corral.impl.purge.Cursors;
import java.util.LinkedHashMap;
import java.util.Map;

/** One simulated Redis primary. */
public final class SimRedis {
  /** Its data at some moment. */
  public record Snapshot(
      ControlModel control, Map<CacheKey, byte[]> entries, ModeTable modes, Cursor cursor) {}

  /** That of the one edge. */
  record Cursor(long holder, long until, Stamp done) {
    static final Cursor NONE = new Cursor(0, 0, Stamp.NONE);
  }

  private final World world;
  private final long overlap;
  private final long clockOffset;
  private long replicationId;
  private ControlModel control = new ControlModel();
  private Map<CacheKey, byte[]> entries = new LinkedHashMap<>();
  private ModeTable modes = ModeTable.EMPTY;
  private Cursor cursor = Cursor.NONE;
  private boolean up = true;

  SimRedis(World world, long overlap) {
    this.world = world;
    this.overlap = overlap;
    this.clockOffset = World.seconds(1e9) + world.random().nextLong(World.seconds(5));
    this.replicationId = world.random().nextLong();
  }

  public ControlModel control() {
    return control;
  }

  public ControlModel.Call call(Settings settings) {
    return new ControlModel.Call(
        replicationId, world.now() + clockOffset, world.random().nextLong() | 1, settings, overlap);
  }

  /** Entries never expire here: nothing may rely on Redis to end them. */
  public Map<CacheKey, byte[]> entries() {
    return entries;
  }

  ModeTable merge(ModeTable more) {
    modes = modes.merge(more);
    return modes;
  }

  Cursors.Claimed claim(long node, long lease, Stamp done) {
    boolean taken = cursor.holder == node || (lease > 0 && cursor.until <= world.now());
    if (taken) {
      cursor = new Cursor(node, world.now() + lease, done.equals(Stamp.NONE) ? cursor.done : done);
    }
    return new Cursors.Claimed(taken && lease > 0, cursor.done);
  }

  boolean isUp() {
    return up;
  }

  public Snapshot snapshot() {
    return new Snapshot(control.copy(), new LinkedHashMap<>(entries), modes, cursor);
  }

  public void kill() {
    up = false;
  }

  /** Starts as a restarted or promoted server does: with some earlier data, and a new identity. */
  public void startFrom(Snapshot snapshot) {
    control = snapshot.control.copy();
    modes = snapshot.modes;
    cursor = snapshot.cursor;
    rollBackEntries(snapshot);
    replicationId = world.random().nextLong();
    up = true;
  }

  public void rollBackEntries(Snapshot snapshot) {
    entries = new LinkedHashMap<>(snapshot.entries);
  }

  public void flush() {
    evictControl();
    entries.clear();
    cursor = Cursor.NONE;
    modes = ModeTable.EMPTY;
  }

  public void evictControl() {
    control = new ControlModel();
  }
}
