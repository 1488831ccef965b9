package io.corral.sim;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.Invalidation;
import io.corral.Mode;
import io.corral.Source;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.load.Origin;
import io.corral.impl.mode.ModeTable;
import io.corral.impl.value.Answer;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes a run's reads and edits, and holds each to the promises. */
final class Checker {
  enum By {
    KEY,
    TAG,
    CACHE
  }

  /** The latest soft invalidation of a row that has succeeded. */
  private record Soft(int version, long at) {}

  /**
   * An edit that was made during a bypass, and the modes of the node that then ended it.
   *
   * @param told that node and its roster
   */
  private record Bypassed(int version, ModeTable modes, List<Long> told) {
    /** Another node may have a higher setting, from elsewhere, and yet have heard nothing. */
    boolean isKnownTo(SimNode node) {
      ModeTable its = node.modes().table();
      return its.merge(modes).equals(its)
          && (told.contains(node.id())
              || (showsTheSwitch() && namesOf(its).containsAll(namesOf(modes))));
    }

    /** If it was outranked before it spread, the same table shows no knowledge of it. */
    private boolean showsTheSwitch() {
      return modes.byCache().values().stream().anyMatch(set -> (set.node() | 1) == told.get(0));
    }

    private static List<String> namesOf(ModeTable table) {
      return table.byCache().values().stream()
          .map(set -> set.counter() + " " + (set.node() | 1))
          .toList();
    }
  }

  private record Call(SimNode node, String what) {}

  private static final String MODE_CHANGE = "a change of mode";

  private final SimCluster cluster;
  private final World world;
  private final List<String> keys;

  /** For each key, the latest version whose invalidation has succeeded. */
  private final Map<String, Integer> confirmed = new HashMap<>();

  private final Map<String, Soft> softened = new HashMap<>();
  private final Map<String, Bypassed> bypassed = new HashMap<>();
  private final Map<Future<?>, Call> calls = new LinkedHashMap<>();
  private boolean strict = true;
  private double softness;
  private double writeOdds;
  private long reads;
  private long invalidations;

  Checker(SimCluster cluster, List<String> keys) {
    this.cluster = cluster;
    this.world = cluster.world();
    this.keys = keys;
  }

  long reads() {
    return reads;
  }

  long invalidations() {
    return invalidations;
  }

  /** Sets the odds that an invalidation is soft. */
  void setSoftness(double odds) {
    softness = odds;
  }

  /** Sets the odds that an edit is a write-through. With write-behind, every edit is a put. */
  void setWriteOdds(double odds) {
    writeOdds = odds;
  }

  /** Whether reads must be fresh. */
  void setStrict(boolean strict) {
    this.strict = strict;
  }

  Future<Answer> read(SimNode node, String key) {
    return read(node, List.of(key)).get(0);
  }

  List<Future<Answer>> read(SimNode node, List<String> together) {
    return check(node, () -> node.getAll(together, null));
  }

  void readIfPresent(SimNode node, String key) {
    check(node, () -> Map.of(key, node.getIfPresent(key)));
  }

  private List<Future<Answer>> check(SimNode node, Supplier<Map<String, Future<Answer>>> call) {
    Map<String, Integer> hard = new HashMap<>(strict ? confirmed : Map.of());
    Map<String, Soft> soft = strict ? Map.copyOf(softened) : Map.of();
    ModeTable modes = node.modes().table();
    bypassed.forEach(
        (row, edit) -> {
          if (strict && edit.isKnownTo(node)) {
            hard.merge(row, edit.version, Math::max);
          }
        });
    long start = world.now();
    List<Future<Answer>> answers = new ArrayList<>();
    call.get()
        .forEach(
            (key, read) ->
                answers.add(
                    track(node, "a read", read)
                        .onSuccess(
                            answer -> {
                              if (answer == null) {
                                return;
                              }
                              reads++;
                              Map<String, Integer> rows = SimOrigin.rowsOf(key, answer);
                              if (answer.source() != Source.LOCAL || answer.stale()) {
                                world.note(
                                    "%s reads %s as %s from %s%s",
                                    node,
                                    key,
                                    rows,
                                    answer.source(),
                                    answer.stale() ? ", stale" : "");
                              }
                              rows.forEach(
                                  (row, version) -> {
                                    Soft softly = soft.get(row);
                                    boolean excused =
                                        answer.stale()
                                            && softly != null
                                            && start < softly.at + longestWindow();
                                    int least =
                                        Math.max(
                                            hard.getOrDefault(row, 0),
                                            softly == null || excused ? 0 : softly.version);
                                    if (version < least) {
                                      fail(
                                          "Fresh: %s read %s as v%d in %s from %s, though v%d was confirmed before it began at %.4fs",
                                          node,
                                          row,
                                          version,
                                          key,
                                          answer.source(),
                                          least,
                                          start / 1e9);
                                    }
                                  });
                              if (node.mode() == Mode.BYPASS
                                  && node.modes().table().equals(modes)
                                  && answer.source() != Source.ORIGIN) {
                                fail("Bypass: %s read %s from %s", node, key, answer.source());
                              }
                            })));
    return answers;
  }

  /** The transaction itself may get the old row, but the read beside it may not. */
  void readInATransaction(SimNode node, String key) {
    Origin snapshot = node.loader().snapshotOf(key);
    later(
        node,
        () -> {
          world.note("%s reads %s in an older transaction", node, key);
          track(node, "a read", node.get(key, snapshot));
          read(node, key);
        });
  }

  /** The cache is given the row only some time after its commit. */
  void writeInATransaction(SimNode node, String key) {
    int version = cluster.origin().edit(key);
    world.note("%s commits %s v%d in a transaction", node, key, version);
    Origin written = node.loader().snapshotOf(key);
    later(
        node,
        () ->
            track(node, "a write", node.update(key, written))
                .onSuccess(done -> confirm(key, version, /* soft= */ false)));
  }

  private void later(SimNode node, Runnable task) {
    world.after(world.spread(World.millis(1), World.seconds(3)), () -> node.loop().deliver(task));
  }

  void readAll(SimNode node) {
    keys.forEach(key -> read(node, key));
  }

  void warm(SimNode node) {
    track(node, "a warming", node.warm(keys));
  }

  void setMode(SimNode node, String cache, Mode mode) {
    world.note("%s sets the mode of %s to %s", node, cache, mode);
    track(node, MODE_CHANGE, node.modes().set(cache, mode));
  }

  /** A call that has yet to end may still have the last word. */
  boolean isChangingAMode() {
    return calls.values().stream()
        .anyMatch(call -> call.what.equals(MODE_CHANGE) && call.node.loop().isRunning());
  }

  /** Edits a row of a bypassed cache without an invalidation, and switches back. */
  Future<Void> editAndEndBypass(SimNode node, String key, String cache) {
    int version = cluster.origin().edit(key);
    world.note("%s commits %s v%d and ends the bypass of %s", node, key, version, cache);
    return track(node, MODE_CHANGE, node.modes().set(cache, Mode.NORMAL))
        .onSuccess(
            set -> {
              world.note("%s has ended the bypass", node);
              bypassed.merge(
                  key,
                  new Bypassed(
                      version,
                      node.modes().table(),
                      Stream.concat(
                              Stream.of(node.id()), node.coherence().roster().others().stream())
                          .toList()),
                  (a, b) -> a.version > b.version ? a : b);
            });
  }

  /** With room for clocks that drift. */
  private long longestWindow() {
    CacheOptions options = cluster.options();
    return (long)
        (1.05
            * Math.max(
                options.getStaleWhileRevalidate().toNanos(), options.getStaleIfError().toNanos()));
  }

  /** Commits an edit, then invalidates it by its key, its tag or its cache. */
  Future<Void> edit(SimNode node, String key) {
    By by = world.chance(0.6) ? By.KEY : world.chance(0.75) ? By.TAG : By.CACHE;
    boolean written =
        keys.contains(key) && (cluster.options().writesBehind() || world.chance(writeOdds));
    return (written ? write(node, key) : edit(node, key, by, world.chance(softness)))
        .onSuccess(
            done -> {
              // The first instant is the likeliest to find a node that has fallen behind.
              if (world.chance(0.8)) {
                String shown =
                    world.chance(0.3) && keys.contains(key) ? keys.get(keys.size() - 1) : key;
                cluster.running().forEach(reader -> read(reader, shown));
              }
            });
  }

  Future<Void> edit(SimNode node, String key, By by, boolean soft) {
    int version = cluster.origin().edit(key);
    Invalidation invalidation =
        switch (by) {
          case KEY -> new Invalidation().key(SimNode.CACHE, key);
          case TAG -> new Invalidation().tag(SimOrigin.tagOf(key));
          case CACHE -> new Invalidation().cache(SimNode.CACHE);
        };
    world.note(
        "%s commits %s v%d and invalidates by %s%s",
        node, key, version, by, soft ? ", softly" : "");
    return track(
            node, "an invalidation", node.invalidate(soft ? invalidation.soft() : invalidation))
        .onFailure(failure -> world.note("%s leaves %s v%d unconfirmed", node, key, version))
        .onSuccess(
            done -> {
              invalidations++;
              world.note("%s has confirmed %s v%d", node, key, version);
              confirm(key, version, soft);
            });
  }

  /** From now on, no read may return an older version. */
  void confirm(String key, int version, boolean soft) {
    if (soft) {
      softened.merge(
          key,
          new Soft(version, world.now()),
          (last, next) -> new Soft(Math.max(last.version, next.version), next.at));
    } else {
      confirmed.merge(key, version, Math::max);
    }
  }

  private Future<Void> write(SimNode node, String key) {
    boolean put = cluster.options().writesBehind() || world.chance(0.5);
    world.note("%s begins to %s %s", node, put ? "put" : "update", key);
    if (world.chance(0.3)) {
      // With it, a read of a queued write has to find the queue.
      world.after(
          world.spread(World.millis(1), World.seconds(1)),
          () -> node.loop().deliver(() -> node.invalidate(key)));
    }
    return track(node, "a write", put ? node.put(key) : node.update(key))
        .onFailure(failure -> world.note("%s fails to write %s: %s", node, key, failure))
        .onSuccess(
            version -> {
              invalidations++;
              world.note("%s has confirmed %s v%d", node, key, version);
              confirmed.merge(key, version, Math::max);
            })
        .mapEmpty();
  }

  /**
   * An audit may find a difference only where an edit has gone unconfirmed for all of its grace.
   */
  void checkAlarm(SimNode node, String key) {
    world.note("%s finds that %s differs", node, key);
    // With room for clocks that drift.
    long then = world.now() - (long) (0.98 * cluster.options().getAudit().getGrace().toNanos());
    if (!wasLeftUnconfirmed(key, then)) {
      fail("Audit: %s says that %s differs, though every edit was invalidated in time", node, key);
    }
  }

  private boolean wasLeftUnconfirmed(String key, long since) {
    List<String> parts = cluster.origin().pages.get(key);
    if (parts != null) {
      return parts.stream().anyMatch(part -> wasLeftUnconfirmed(part, since));
    }
    int softly = softened.containsKey(key) ? softened.get(key).version : 0;
    // Loads find a queued write, even one whose writer got no reply and so invalidated nothing.
    return Math.max(cluster.origin().versionAt(key, since), cluster.writes().queuedAt(key, since))
        > Math.max(confirmed.getOrDefault(key, 0), softly);
  }

  void checkHeldByAnEdge(Map<String, Integer> rows) {
    rows.forEach(
        (row, version) -> {
          if (version < confirmed.getOrDefault(row, 0)) {
            fail(
                "Purged: the edge still has %s v%d, though v%d was confirmed",
                row, version, confirmed.get(row));
          }
        });
  }

  /** Every queued write has reached the origin, confirmed or not, and from now on must be read. */
  void checkDrained() {
    cluster
        .writes()
        .queued()
        .forEach(
            (key, version) -> {
              if (cluster.origin().version(key) != version) {
                fail(
                    "Kept: the origin has %s v%d, though v%d was queued",
                    key, cluster.origin().version(key), version);
              }
              confirmed.put(key, version);
            });
    if (!cluster.writes().state().equals(WriteQueue.State.EMPTY)) {
      fail("Leak: the queue still has %s", cluster.writes().state());
    }
  }

  /** In a calm cluster, a stampede on a cold key costs one load, and one more after an edit. */
  void checkOnce(String key) {
    for (int round = 1; round <= 2; round++) {
      List<Future<Answer>> stampede = new ArrayList<>();
      for (SimNode node : cluster.running()) {
        stampede.add(read(node, key));
        world.run(world.spread(World.millis(0.01), World.millis(200)));
        stampede.add(read(node, key));
      }
      if (world.await(Future.join(stampede)).failed()) {
        fail("Up: a read of %s failed in a calm cluster", key);
      } else if (cluster.origin().loads(key) != round) {
        fail("Once: %s was loaded %d times, not %d", key, cluster.origin().loads(key), round);
      } else if (round == 1 && world.await(editOnce(key)).failed()) {
        fail("Up: an invalidation of %s stayed unconfirmed in a calm cluster", key);
      }
      // Until then, a value is rightly loaded again.
      world.run(2 * cluster.options().getReplicaLag().toNanos());
    }
    List<Long> loads = cluster.origin().loadTimes(key);
    if (loads.size() == 2
        && loads.get(1) - loads.get(0)
            < 0.97 * cluster.options().getMinReloadInterval().toNanos()) {
      fail("Interval: %s was loaded again after %.3fs", key, (loads.get(1) - loads.get(0)) / 1e9);
    }
  }

  /**
   * Without a lagging replica, the next stampede begins while the last one's messages are about.
   */
  private Future<Void> editOnce(String key) {
    SimNode writer = world.pick(cluster.running());
    return cluster.options().getReplicaLag().isZero()
        ? edit(writer, key)
        : edit(writer, key, By.KEY, /* soft= */ false);
  }

  /** In a calm cluster, batches that overlap load each key once. */
  void checkBatches(String prefix) {
    List<Future<Answer>> all = new ArrayList<>();
    cluster.running().forEach(node -> all.addAll(read(node, List.of(prefix + 1, prefix + 2))));
    world.await(Future.join(all));
    if (cluster.origin().loads(prefix + 1) + cluster.origin().loads(prefix + 2) != 2) {
      fail("Once: overlapping batches of %s loaded a key twice", prefix);
    }
  }

  /** After the faults and the traffic have ended, and their timeouts have passed. */
  void checkAtRest() {
    if (cluster.alive().stream().map(node -> node.modes().table()).distinct().count() > 1) {
      fail("Modes: the nodes disagree");
    }
    for (Call call : calls.values()) {
      if (!call.node.loop().hasCrashed()) {
        fail("Ends: %s on %s never ended", call.what, call.node);
      }
    }
    for (SimNode node : cluster.nodes()) {
      // A load that a pause has carried past six timeouts loses its permit, and is counted.
      if (node.loader().mostRunning()
          > cluster.options().getMaxConcurrentLoads() + node.count(CacheEvent.LOAD_ABANDONED)) {
        fail("Limit: %s ran %d loads at once", node, node.loader().mostRunning());
      }
      if (!node.loop().hasCrashed() && !node.leftovers().isEmpty()) {
        fail("Leak: %s still has %s", node, node.leftovers());
      }
    }
  }

  private <T> Future<T> track(SimNode node, String what, Future<T> call) {
    if (!call.isComplete()) {
      calls.put(call, new Call(node, what));
    }
    return call.onComplete(
        (result, failure) -> {
          calls.remove(call);
          if (failure != null && !(failure instanceof CorralException)) {
            world.fail(failure);
          }
        });
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void fail(String format, Object... arguments) {
    world.fail(new AssertionError(String.format(Locale.ROOT, format, arguments)));
  }
}
