package io.corral.impl.wiring;

import static java.util.Objects.requireNonNull;

import io.corral.DeadLetters;
import io.corral.impl.bus.LettersJson;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.read.Query;
import io.corral.impl.value.Content;
import io.corral.spi.RawCache;
import io.corral.spi.Reservation;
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
record UntypedCache(NodeCache cache) implements RawCache {
  @Override
  public Future<Void> respond(HttpServerRequest request, String key, Supplier<Buffer> ifAbsent) {
    return cache.respond(request, key, Query.of(cache.loaders()), () -> problem(ifAbsent));
  }

  static Content problem(Supplier<Buffer> body) {
    return new Content("application/problem+json", body.get().getBytes());
  }

  @Override
  public Future<byte[]> getAll(Collection<String> keys) {
    // The caller's workers, if it has a Vert.x of its own: a frozen member can hold up the node's.
    Context caller = requireNonNull(Vertx.currentContext());
    return cache.getAllContent(keys).compose(found -> cache.json().text(caller, found));
  }

  @Override
  public Future<Void> send(HttpServerRequest request, String mediaType, byte[] body) {
    return cache.responder().downloads().send(request, mediaType, body, () -> {});
  }

  @Override
  public Reservation reserve() {
    return cache.reserve();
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
