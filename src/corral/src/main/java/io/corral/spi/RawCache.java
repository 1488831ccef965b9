package io.corral.spi;

import io.corral.CorralCache;
import io.corral.DeadLetters;
import io.corral.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.util.Collection;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A cache for code that does not know the type of its values, which are bytes with a media type
 * here. Each method does what its namesake in {@link CorralCache} does.
 */
public interface RawCache {

  /**
   * Answers a request with the value as it is stored. If the read fails, the future does, and the
   * answer is left to the caller.
   *
   * @param ifAbsent the body of the 404, as {@code application/problem+json}
   */
  Future<Void> respond(HttpServerRequest request, String key, Supplier<Buffer> ifAbsent);

  /**
   * Gives the JSON text <code>{"values": {key: value}}</code>. It fails with {@link
   * ErrorCode#TOO_LARGE} if the values pass the limit that the memory budget sets. Call it on a
   * context.
   */
  Future<byte[]> getAll(Collection<String> keys);

  /** As {@link RunningNode#send}, in this cache's room, so that the node's reports keep theirs. */
  Future<Void> send(HttpServerRequest request, String mediaType, byte[] body);

  /** Loads the keys that no tier holds. */
  Future<Void> warm(Collection<String> keys);

  /**
   * Writes a value, and keeps the array. It fails with {@link ErrorCode#BAD_REQUEST} if the bytes
   * are not what their type says, or the cache's codec refuses them.
   */
  Future<Void> put(String key, String mediaType, byte[] value);

  /** Room for the body of a request to this cache. */
  Reservation reserve();

  /** Removes the key from the origin. */
  Future<Void> remove(String key);

  /** The writes that the origin has rejected. */
  DeadLetters deadLetters();

  /**
   * A page of them as the HTTP API shows it, with each value as JSON.
   *
   * @param after the cursor of the last one on the page before, or null for the first page
   */
  Future<JsonObject> deadLettersAsJson(@Nullable String after);
}
