package io.corral.spi;

import io.corral.CorralCache;
import io.corral.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import java.util.Collection;
import java.util.function.Supplier;

/**
 * The reads of a cache, for code that does not know the type of its values, which are bytes with a
 * media type here. Each method does what its namesake in {@link CorralCache} does.
 */
public interface RawReads {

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

  /** Room for the body of a request to this cache. */
  Reservation reserve();
}
