package io.corral.impl.wiring;

import static java.util.Objects.requireNonNullElseGet;

import io.corral.DeadLetters;
import io.corral.impl.bus.LettersJson;
import io.corral.impl.bus.ValuesJson;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.read.Query;
import io.corral.impl.value.Content;
import io.corral.spi.RawCache;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.util.Collection;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A cache as other modules see it. */
record UntypedCache(Vertx vertx, NodeCache cache) implements RawCache {
  private static final ValuesJson VALUES = ValuesJson.forThisHeap(JsonValues.FOR_TEXT);

  @Override
  public Future<Void> respond(HttpServerRequest request, String key, Supplier<Buffer> ifAbsent) {
    return cache.respond(
        request,
        key,
        Query.of(cache.loaders()),
        () -> new Content("application/problem+json", ifAbsent.get().getBytes()));
  }

  @Override
  public Future<Buffer> getAll(Collection<String> keys) {
    // The caller's workers, if it has a Vert.x of its own: a frozen member can hold up the node's.
    Context caller = requireNonNullElseGet(Vertx.currentContext(), vertx::getOrCreateContext);
    return cache
        .getAllContent(keys)
        .compose(found -> caller.executeBlocking(() -> VALUES.of(found).toBuffer(), false));
  }

  @Override
  public Future<Void> warm(Collection<String> keys) {
    return cache.warm(keys);
  }

  @Override
  public Future<Void> put(String key, String mediaType, byte[] value) {
    return cache.writes().putContent(key, new Content(mediaType, value));
  }

  @Override
  public Future<Void> remove(String key) {
    return cache.writes().remove(key);
  }

  @Override
  public DeadLetters deadLetters() {
    return cache.writes();
  }

  @Override
  public Future<JsonObject> deadLettersAsJson(@Nullable String after) {
    return cache.writes().letters(after).map(page -> LettersJson.of(page, JsonValues.FOR_TEXT));
  }
}
