package io.corral.sim;

import io.corral.CorralException;
import io.corral.Invalidation;
import io.corral.Source;
import io.corral.impl.cache.Answer;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Makes a run's reads and edits, and holds each to the promises. */
final class Checker {
  enum By {
    KEY,
    TAG,
    CACHE
  }

  private record Call(SimNode node, String what) {}

  private final SimCluster cluster;
  private final World world;
  private final List<String> keys;

  /** For each key, the latest version whose invalidation has succeeded. */
  private final Map<String, Integer> confirmed = new HashMap<>();

  private final Map<Future<?>, Call> calls = new LinkedHashMap<>();
  private boolean strict = true;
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

  /** Whether reads must be fresh. */
  void setStrict(boolean strict) {
    this.strict = strict;
  }

  Future<Answer> read(SimNode node, String key) {
    int least = strict ? confirmed.getOrDefault(key, 0) : 0;
    long start = world.now();
    return track(node, "a read", node.get(key))
        .onSuccess(
            answer -> {
              reads++;
              int version = SimOrigin.versionOf(answer);
              if (answer.source() != Source.LOCAL || version < least) {
                world.note("%s reads %s as v%d from %s", node, key, version, answer.source());
              }
              if (version < least) {
                fail(
                    "Fresh: %s read %s as v%d, though v%d was confirmed before it began at %.4fs",
                    node, key, version, least, start / 1e9);
              }
            });
  }

  void readAll(SimNode node) {
    keys.forEach(key -> read(node, key));
  }

  /** Commits an edit, then invalidates it by its key, its tag or its cache. */
  Future<Void> edit(SimNode node, String key) {
    By by = world.chance(0.6) ? By.KEY : world.chance(0.75) ? By.TAG : By.CACHE;
    return edit(node, key, by)
        .onSuccess(
            done -> {
              // The first instant is the likeliest to find a node that has fallen behind.
              if (world.chance(0.8)) {
                cluster.running().forEach(reader -> read(reader, key));
              }
            });
  }

  Future<Void> edit(SimNode node, String key, By by) {
    int version = cluster.origin().edit(key);
    Invalidation invalidation =
        switch (by) {
          case KEY -> new Invalidation().key(SimNode.CACHE, key);
          case TAG -> new Invalidation().tag(SimOrigin.tagOf(key));
          case CACHE -> new Invalidation().cache(SimNode.CACHE);
        };
    world.note("%s commits %s v%d and invalidates by %s", node, key, version, by);
    return track(node, "an invalidation", node.invalidate(invalidation))
        .onFailure(failure -> world.note("%s leaves %s v%d unconfirmed", node, key, version))
        .onSuccess(
            done -> {
              invalidations++;
              world.note("%s has confirmed %s v%d", node, key, version);
              confirmed.merge(key, version, Math::max);
            });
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
      } else if (round == 1 && world.await(edit(world.pick(cluster.running()), key)).failed()) {
        fail("Up: an invalidation of %s stayed unconfirmed in a calm cluster", key);
      }
    }
  }

  /** After the faults and the traffic have ended, and their timeouts have passed. */
  void checkAtRest() {
    for (Call call : calls.values()) {
      if (!call.node.loop().hasCrashed()) {
        fail("Ends: %s on %s never ended", call.what, call.node);
      }
    }
    for (SimNode node : cluster.nodes()) {
      if (node.loader().mostRunning() > cluster.options().getMaxConcurrentLoads()) {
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
