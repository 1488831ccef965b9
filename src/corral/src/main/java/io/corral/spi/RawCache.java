package io.corral.spi;

import io.corral.DeadLetters;
import io.corral.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** A cache of this node, with its writes too. Its reads are never forwarded. */
public interface RawCache extends RawReads {

  /**
   * Writes a value, and keeps the array. It fails with {@link ErrorCode#BAD_REQUEST} if the bytes
   * are not what their type says, or the cache's codec refuses them.
   */
  Future<Void> put(String key, String mediaType, byte[] value);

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
