package io.corral.sim;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.coherence.Position;
import io.corral.impl.load.Origin;
import io.corral.impl.origin.CallersOrigin;
import io.corral.impl.value.Answer;
import io.corral.impl.value.Content;
import io.corral.impl.value.Loaded;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;

/**
 * The database. A row is a number that each edit raises, and 0 stands for no row. Some keys are
 * pages, which their loader puts together from nested reads.
 */
public final class SimOrigin {
  private final World world;
  private final Map<String, List<Long>> commits = new HashMap<>();
  private final Map<String, List<Long>> loads = new HashMap<>();
  private int calls;

  /** The keys that each page reads. */
  public final Map<String, List<String>> pages = new HashMap<>();

  /** How long each load takes. */
  public LongSupplier latency = () -> World.millis(5);

  /** The odds that a load fails, and that a page goes on without a part that failed. */
  public double failures;

  public boolean takesBatches;

  /** Whether a read loads for itself when another's load has failed. */
  public boolean failsAlone;

  /**
   * How far behind the replica is, which a loader reads unless its key was recently invalidated.
   */
  public long replicaLag;

  /** What the loader says of a row that it has read. */
  public BiFunction<String, Content, Loaded> notes =
      (key, row) ->
          new Loaded(row, row == null ? List.of() : List.of(tagOf(key)), null, false, null);

  SimOrigin(World world) {
    this.world = world;
  }

  /** Many keys share a tag. */
  public static String tagOf(String key) {
    return "tag" + Math.floorMod(key.hashCode(), 3);
  }

  /** The version of each row that the answer shows. */
  public static Map<String, Integer> rowsOf(String key, Answer answer) {
    Rows rows = Rows.decoder(new Weights(() -> {})).valueOf(answer.copy());
    return rows == null ? Map.of(key, 0) : rows.versions();
  }

  /** The version of a single row. */
  public static int versionOf(Answer answer) {
    return rowsOf("", answer).values().iterator().next();
  }

  /** Commits an edit, and returns the row's new version. */
  public int edit(String key) {
    List<Long> times = commits.computeIfAbsent(key, absent -> new ArrayList<>());
    times.add(world.now());
    return times.size();
  }

  public int version(String key) {
    return commits.getOrDefault(key, List.of()).size();
  }

  int versionAt(String key, long time) {
    return (int) commits.getOrDefault(key, List.of()).stream().filter(at -> at <= time).count();
  }

  /** When each load of the key began. */
  public List<Long> loadTimes(String key) {
    return loads.getOrDefault(key, List.of());
  }

  public int loads(String key) {
    return loadTimes(key).size();
  }

  public int loads() {
    return loads.values().stream().mapToInt(List::size).sum();
  }

  /** How often a loader was called, with any number of keys. */
  public int calls() {
    return calls;
  }

  /** The loader of one node. */
  public final class Loader implements Origin {
    private final SimNode node;
    private int running;
    private int mostRunning;

    Loader(SimNode node) {
      this.node = node;
    }

    /** The most queries that this node has had in the origin at once. */
    public int mostRunning() {
      return mostRunning;
    }

    @Override
    public boolean isAvailable() {
      return true;
    }

    @Override
    public boolean takesBatches() {
      return takesBatches;
    }

    @Override
    public boolean failsAlone() {
      return failsAlone;
    }

    /** A transaction, which finds the row as it is now, whenever it is asked. */
    Origin snapshotOf(String key) {
      int version = version(key);
      Loaded row = notes.apply(key, version == 0 ? null : contentOf(Map.of(key, version)));
      return CallersOrigin.of(row, "row", Position.of(node.coherence(), node.loop()));
    }

    /** Reads the parts of any pages first, and then makes one query. */
    @Override
    public Future<List<Loaded>> load(List<Origin.Request> requests) {
      calls++;
      requests.forEach(
          request ->
              loads.computeIfAbsent(request.key(), absent -> new ArrayList<>()).add(world.now()));
      List<Future<Loaded>> results =
          requests.stream()
              .map(request -> pages.containsKey(request.key()) ? page(request) : row(request))
              .toList();
      return Future.join(results)
          .compose(all -> query())
          .map(done -> results.stream().map(Future::result).toList());
    }

    /** Reads at once, which gives the oldest row that a loader may return. */
    private Future<Loaded> row(Origin.Request request) {
      String key = request.key();
      // A node that has just started knows nothing of an earlier epoch's invalidations.
      boolean primary = request.recentlyInvalidated() || node.loop().now() < 2 * replicaLag;
      long asOf = world.now() - (primary ? 0 : replicaLag);
      int version = versionAt(key, asOf);
      world.note("%s loads %s and finds v%d", node, key, version);
      return succeededFuture(
          notes.apply(key, version == 0 ? null : contentOf(Map.of(key, version))));
    }

    private Future<Loaded> page(Origin.Request request) {
      world.note("%s loads %s", node, request.key());
      Map<String, Integer> rows = new TreeMap<>();
      List<Future<Answer>> parts = new ArrayList<>();
      node.getAll(pages.get(request.key()), request.parent())
          .forEach(
              (part, read) ->
                  parts.add(
                      read.onSuccess(
                          answer ->
                              rowsOf(part, answer)
                                  .forEach(
                                      (row, version) -> rows.merge(row, version, Math::min)))));
      boolean goesOn = world.chance(failures);
      return Future.join(parts)
          .recover(failure -> goesOn ? succeededFuture() : failedFuture(new Origin.Thrown(failure)))
          .map(all -> new Loaded(contentOf(rows), List.of(), null, false, null));
    }

    private Content contentOf(Map<String, Integer> rows) {
      return node.decoder().encode(Rows.of(rows));
    }

    private Future<Void> query() {
      mostRunning = Math.max(mostRunning, ++running);
      Future<Void> outcome =
          world.chance(failures) ? failedFuture("the origin failed") : succeededFuture();
      Promise<Void> answered = Promise.promise();
      world.after(
          latency.getAsLong(),
          () -> {
            running--;
            node.loop().deliver(() -> answered.handle(outcome));
          });
      return answered.future();
    }
  }
}
