package io.corral.impl.request;

import io.corral.DeadLetters;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What clients may do with dead letters, answered alike on the event bus and over HTTP. */
public final class LetterRequests {
  private LetterRequests() {}

  /** With null for all keys. */
  public static Future<JsonObject> retry(DeadLetters letters, @Nullable List<String> keys) {
    return (keys == null ? letters.retryAll() : letters.retry(keys))
        .map(count -> JsonObject.of("retried", count));
  }

  /** With null for all keys. */
  public static Future<JsonObject> discard(DeadLetters letters, @Nullable List<String> keys) {
    return (keys == null ? letters.discardAll() : letters.discard(keys))
        .map(count -> JsonObject.of("discarded", count));
  }
}
