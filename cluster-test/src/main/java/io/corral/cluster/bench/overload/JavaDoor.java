package io.corral.cluster.bench.overload;

import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.corral.BatchLoader;
import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.Invalidation;
import io.corral.Loader;
import io.corral.Write;
import io.corral.WriteMode;
import io.corral.WriterOptions;
import io.corral.cluster.http.Endpoint;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * The application's caches. Their loaders and writers are in its own JVM, but for edited values.
 */
final class JavaDoor implements Door {
  private final Vertx vertx;
  private final Corral corral;
  private final Books books;
  private final Endpoint origin;
  private final Map<Shelf, CorralCache<String>> caches = new EnumMap<>(Shelf.class);
  private final Map<Integer, CorralCache<String>> numbered = new ConcurrentHashMap<>();
  private volatile Future<Void> readersHaveCome = succeededFuture();

  JavaDoor(Vertx vertx, Corral corral, Books books, Endpoint origin) {
    this.vertx = vertx;
    this.corral = corral;
    this.books = books;
    this.origin = origin;
    for (Shelf shelf : Shelf.values()) {
      if (shelf.isOn(/* java= */ true)) {
        caches.put(shelf, declare(shelf.name(), shelf));
      }
    }
  }

  @Override
  public Future<Found> get(Shelf shelf, String key) {
    return cache(shelf)
        .getEntry(key)
        .map(
            entry ->
                new Found(
                    Value.check(shelf, key, entry.value()),
                    entry.source().name().toLowerCase(Locale.ROOT)));
  }

  /** Holds up the loads of {@link Shelf#SLOW} while the reads are made. */
  void whileSlow(Runnable reads) {
    Promise<Void> come = Promise.promise();
    readersHaveCome = come.future();
    reads.run();
    come.complete();
  }

  /** Reads from one of any number of further caches, which is declared if it is new. */
  Future<?> getFromCache(int number, String key) {
    return numbered
        .computeIfAbsent(number, absent -> declare("numbered-" + number, Shelf.SMALL))
        .get(key)
        .map(text -> Value.check(Shelf.SMALL, key, text));
  }

  @Override
  public Future<?> getAll(Shelf shelf, List<String> keys) {
    return cache(shelf)
        .getAll(keys)
        .map(
            values ->
                keys.stream().mapToInt(key -> Value.check(shelf, key, values.get(key))).sum());
  }

  @Override
  public Future<?> warm(Shelf shelf, List<String> keys) {
    return cache(shelf).warm(keys);
  }

  @Override
  public Future<?> put(Shelf shelf, String key) {
    return cache(shelf).put(key, Value.text(shelf, key));
  }

  @Override
  public Future<?> invalidate(Shelf shelf, List<String> keys) {
    return keys.size() == 1
        ? cache(shelf).invalidate(keys.get(0))
        : corral.invalidate(new Invalidation().keys(shelf.name(), keys));
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  private CorralCache<String> cache(Shelf shelf) {
    return requireNonNull(caches.get(shelf));
  }

  private CorralCache<String> declare(String name, Shelf shelf) {
    CacheOptions options = new CacheOptions(JsonObject.of("ttl", shelf.ttl()));
    if (shelf == Shelf.BEHIND) {
      options.setWriter(new WriterOptions().setMode(WriteMode.BEHIND));
    }
    return shelf == Shelf.BEHIND || shelf == Shelf.THROUGH
        ? corral.cache(name, String.class, options, loader(shelf), writes -> write(shelf, writes))
        : corral.cache(name, String.class, options, loader(shelf));
  }

  private Loader<String> loader(Shelf shelf) {
    BatchLoader<String> batches =
        (keys, loads) ->
            shelf
                .delay(vertx)
                .map(due -> keys.stream().collect(toMap(key -> key, key -> load(shelf, key))));
    return switch (shelf) {
      case SLOW -> (key, load) -> readersHaveCome.map(now -> load(shelf, key));
      case BATCHED, BATCHED_MEDIUM -> batches;
      case NESTED ->
          (key, load) ->
              load.getAll(cache(Shelf.SMALL), partsOf(key)).map(parts -> load(shelf, key));
      case EDITED -> (key, load) -> origin.get("/EDITED/" + key).map(got -> got.body().toString());
      default -> (key, load) -> shelf.delay(vertx).map(due -> load(shelf, key));
    };
  }

  private static List<String> partsOf(String key) {
    return IntStream.range(0, 10).mapToObj(part -> key + "." + part).toList();
  }

  private String load(Shelf shelf, String key) {
    books.onLoad(key);
    return Value.text(shelf, key);
  }

  private Future<?> write(Shelf shelf, List<Write<String>> writes) {
    writes.forEach(write -> Value.check(shelf, write.key(), write.value()));
    return shelf.delay(vertx).onSuccess(due -> writes.forEach(write -> books.onWrite(write.key())));
  }
}
