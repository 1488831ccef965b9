package io.corral.sim;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.WriteRejectedException;
import io.corral.impl.codec.Codecs;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Origin;
import io.corral.impl.value.Content;
import io.corral.impl.value.Loaded;
import io.corral.impl.write.Change;
import io.corral.impl.write.MemoryQueue;
import io.corral.impl.write.Place;
import io.corral.impl.write.Sink;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The origin's side of writes. A written row gets its version where its order is decided: when the
 * origin commits it, or when Redis queues it. Until then its bytes hold a blank.
 */
public final class SimWrites {
  private static final int DIGITS = 6;

  /** The digits, and then the end of the text and of the object. */
  private static final int TAIL = DIGITS + 2;

  private final World world;
  private final SimOrigin origin;
  private final MemoryQueue queue;
  private final Map<String, Integer> queued = new TreeMap<>();
  private final Map<String, NavigableMap<Long, Integer>> queuedSince = new HashMap<>();
  private final Set<String> seenIds = new HashSet<>();
  private final List<List<Change>> batches = new ArrayList<>();
  private final List<Long> callTimes = new ArrayList<>();

  /** Which writes the origin rejects for good. */
  public Predicate<Change> rejects = change -> false;

  /** Which writes fail their batch, for now. */
  public Predicate<Change> fails = change -> false;

  SimWrites(World world, SimOrigin origin) {
    this.world = world;
    this.origin = origin;
    this.queue = new MemoryQueue(() -> World.seconds(1) + world.now(), bytes -> true);
  }

  static Content blankRow(String key) {
    return Codecs.encode(Rows.CODEC, new Rows(key + "=" + "0".repeat(DIGITS)));
  }

  static int versionOf(Content row) {
    return Integer.parseInt(new String(row.bytes(), row.bytes().length - TAIL, DIGITS, UTF_8));
  }

  public MemoryQueue queue() {
    return queue;
  }

  public WriteQueue.State state() {
    return queue.take(new WriteQueue.Claim(0, 0, 0, Place.START, 0)).result().state();
  }

  /** The latest version that has been queued of each key. */
  Map<String, Integer> queued() {
    return queued;
  }

  /** What each call of a writer was given. */
  public List<List<Change>> batches() {
    return batches;
  }

  public List<Long> callTimes() {
    return callTimes;
  }

  void onQueued(Change change) {
    String key = change.key();
    queued.put(key, queued.getOrDefault(key, origin.version(key)) + 1);
    fill(change.content(), queued.get(key));
    queuedSince.computeIfAbsent(key, first -> new TreeMap<>()).put(world.now(), queued.get(key));
  }

  /** The latest version that had been queued by then, whatever its writer was told, or 0. */
  int queuedAt(String key, long time) {
    Map.Entry<Long, Integer> last = queuedSince.getOrDefault(key, new TreeMap<>()).floorEntry(time);
    return last == null ? 0 : last.getValue();
  }

  /** A node's writer. */
  Sink sinkOf(SimNode node) {
    return new Sink() {
      @Override
      public boolean isAvailable() {
        return true;
      }

      @Override
      public Future<Map<Change, Throwable>> write(
          List<Change> changes, BooleanSupplier mayStart, TraceSpan span) {
        if (!mayStart.getAsBoolean()) {
          return failedFuture("the lease has lapsed");
        }
        batches.add(changes);
        callTimes.add(world.now());
        return call(node, () -> commit(node, changes)).map(Map.of());
      }
    };
  }

  /** A caller's own write, which gives the row's tag. */
  Origin updateOf(SimNode node, Content row) {
    return writeOf(
        key -> call(node, () -> commit(node, key, row)).map(origin.notes.apply(key, row)));
  }

  private static Origin writeOf(Function<String, Future<Loaded>> write) {
    return new Origin() {
      @Override
      public boolean isAvailable() {
        return true;
      }

      @Override
      public boolean takesBatches() {
        return false;
      }

      @Override
      public Future<List<Loaded>> load(List<Origin.Request> one) {
        return write.apply(one.get(0).key()).map(List::of);
      }
    };
  }

  /** A caller's own write of a page, which reads its row from the database. */
  Origin pageOf(String row) {
    Content page = blankRow(row);
    fill(page, origin.version(row));
    return writeOf(key -> succeededFuture(new Loaded(page, List.of("pages"), null, false, null)));
  }

  /** The request and the reply each take a while, and either may fail. */
  private Future<Void> call(SimNode node, Runnable commit) {
    Promise<Void> answered = Promise.promise();
    world.after(
        origin.latency.getAsLong(),
        () -> {
          Future<Void> outcome =
              mayFail()
                  .compose(
                      reached -> {
                        commit.run();
                        return mayFail();
                      });
          world.after(
              origin.latency.getAsLong(),
              () -> node.loop().deliver(() -> answered.handle(outcome)));
        });
    return answered.future();
  }

  private Future<Void> mayFail() {
    return world.chance(origin.failures) ? failedFuture("the origin failed") : succeededFuture();
  }

  private void commit(SimNode node, List<Change> changes) {
    if (changes.stream().anyMatch(fails)) {
      throw new IllegalStateException("the origin is in trouble");
    }
    if (changes.stream().anyMatch(rejects)) {
      throw new WriteRejectedException("the origin will not have it");
    }
    for (Change change : changes) {
      int version = versionOf(change.content());
      if (version == 0) {
        commit(node, change.key(), change.content());
      } else if (seenIds.add(change.id())) {
        apply(node, change.key(), version);
      }
    }
  }

  private void commit(SimNode node, String key, Content row) {
    fill(row, origin.edit(key));
    world.note("%s writes %s v%d", node, key, versionOf(row));
  }

  private void apply(SimNode node, String key, int version) {
    world.note("%s delivers %s v%d", node, key, version);
    if (version < origin.version(key)) {
      world.fail(
          new AssertionError(
              "Order: "
                  + key
                  + " v"
                  + version
                  + " reached the origin after v"
                  + origin.version(key)));
    }
    while (origin.version(key) < version) {
      origin.edit(key);
    }
  }

  private static void fill(Content row, int version) {
    byte[] digits = String.format("%0" + DIGITS + "d", version).getBytes(UTF_8);
    System.arraycopy(digits, 0, row.bytes(), row.bytes().length - TAIL, DIGITS);
  }
}
