package io.corral.cluster.programs;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.Objects.requireNonNull;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.cluster.history.Journal;
import io.corral.cluster.http.Endpoint;
import io.corral.cluster.http.Product;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The application's cache of products, declared through the Java API on the running node. */
final class Catalog {
  private static final int TAGS = 8;

  private final Vertx vertx;
  private final Endpoint origin;
  private final String node;
  private final CacheOptions options;
  private final CorralCache<Product> products;
  private @Nullable RecordedTraffic traffic;

  Catalog(Vertx vertx, Endpoint origin, String node, CacheOptions options) {
    this.vertx = vertx;
    this.origin = origin;
    this.node = node;
    this.options = options;
    this.products =
        Corral.of(vertx)
            .cache(
                Application.CACHE,
                Product.class,
                options,
                (key, load) -> {
                  load.tag(tagOf(key));
                  return origin
                      .get("/" + key + "?node=" + node)
                      .map(reply -> Json.decodeValue(reply.body(), Product.class));
                });
  }

  /** The traffic's keys share tags with each other only, so that it leaves all others untouched. */
  static String tagOf(String key) {
    return key.split("-", 2)[0] + "-" + Math.floorMod(key.hashCode(), TAGS);
  }

  static Future<Boolean> isConfirmed(Future<Void> invalidation) {
    return invalidation
        .map(true)
        .recover(
            failure ->
                failure instanceof CorralException e && e.code() == ErrorCode.UNCONFIRMED
                    ? succeededFuture(false)
                    : failedFuture(failure));
  }

  CacheOptions options() {
    return new CacheOptions(options);
  }

  Future<JsonObject> read(String key) {
    return products
        .getEntry(key)
        .map(
            entry ->
                JsonObject.of(
                    "value", requireNonNull(entry.value()).toJson(),
                    "source", entry.source().name(),
                    "remainingMs", entry.remainingTtl().toMillis()));
  }

  Future<Void> invalidate(String key) {
    return products.invalidate(key);
  }

  Future<Void> flood(int keys) {
    String prefix = "flood-" + System.nanoTime() + "-";
    return Future.all(
            IntStream.range(0, keys).mapToObj(i -> isConfirmed(invalidate(prefix + i))).toList())
        .mapEmpty();
  }

  Future<?> startTraffic(Path history, long seed) {
    traffic = new RecordedTraffic(vertx, products, origin, node, new Journal(history, node), seed);
    return succeededFuture();
  }

  Future<Progress> progress() {
    return succeededFuture(requireNonNull(traffic, "there is no traffic").progress());
  }

  Future<Void> stopTraffic() {
    RecordedTraffic running = traffic;
    traffic = null;
    return running == null ? succeededFuture() : running.stop().mapEmpty();
  }
}
