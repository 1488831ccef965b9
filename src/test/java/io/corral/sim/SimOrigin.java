package io.corral.sim;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.impl.cache.Answer;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Origin;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;

/** The database. A row is a number that each edit raises, and 0 stands for no row. */
public final class SimOrigin {
  private final World world;
  private final Map<String, Integer> rows = new HashMap<>();
  private final Map<String, Integer> loads = new HashMap<>();

  /** How long each load takes. */
  public LongSupplier latency = () -> World.millis(5);

  /** The odds that a load fails. */
  public double failures;

  /** What the loader says of a row that it has read. */
  public BiFunction<String, Content, Origin.Loaded> notes =
      (key, content) ->
          new Origin.Loaded(
              content, content == null ? List.of() : List.of(tagOf(key)), null, false);

  SimOrigin(World world) {
    this.world = world;
  }

  /** Two keys in three share their tag with another. */
  public static String tagOf(String key) {
    return "tag" + Math.floorMod(key.hashCode(), 3);
  }

  public static int versionOf(Answer answer) {
    Content content = answer.copy().stored().content();
    return content == null ? 0 : ByteBuffer.wrap(content.bytes()).getInt();
  }

  /** Commits an edit, and returns the row's new version. */
  public int edit(String key) {
    return rows.merge(key, 1, Integer::sum);
  }

  public int loads(String key) {
    return loads.getOrDefault(key, 0);
  }

  public int loads() {
    return loads.values().stream().mapToInt(count -> count).sum();
  }

  /** The loader of one node. */
  public final class Loader implements Origin {
    private final String node;
    private final SimLoop loop;
    private int running;
    private int mostRunning;

    Loader(String node, SimLoop loop) {
      this.node = node;
      this.loop = loop;
    }

    /** The most loads that this node has had in the origin at once. */
    public int mostRunning() {
      return mostRunning;
    }

    @Override
    public boolean isAvailable() {
      return true;
    }

    @Override
    public Future<Loaded> load(String key) {
      loads.merge(key, 1, Integer::sum);
      mostRunning = Math.max(mostRunning, ++running);
      // Read at once: the oldest row that a loader may return.
      int version = rows.getOrDefault(key, 0);
      world.note("%s loads %s and finds v%d", node, key, version);
      Content content =
          version == 0
              ? null
              : new Content("test/row", ByteBuffer.allocate(4).putInt(version).array());
      Future<Loaded> outcome =
          world.chance(failures)
              ? failedFuture("the origin failed")
              : succeededFuture(notes.apply(key, content));
      Promise<Loaded> loaded = Promise.promise();
      world.after(
          latency.getAsLong(),
          () -> {
            running--;
            loop.deliver(() -> loaded.handle(outcome));
          });
      return loaded.future();
    }
  }
}
