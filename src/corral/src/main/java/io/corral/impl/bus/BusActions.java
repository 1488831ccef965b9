package io.corral.impl.bus;

import io.corral.CorralException;
import io.corral.DeadLetters;
import io.corral.Entry;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.request.ModeChange;
import io.corral.impl.request.Requests;
import io.corral.impl.value.Content;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the public addresses on the event bus do. */
public final class BusActions {
  /** What clients can ask of a node. */
  public interface OfNode {
    Future<Void> invalidate(Invalidation invalidation);

    Future<Void> setMode(ModeChange change);

    Future<JsonObject> status();

    Future<JsonObject> inspect(String cache, String key);

    Future<JsonObject> top(String cache);
  }

  /** What clients can ask of a cache. */
  public interface OfCache {
    Future<Entry<Content>> getContent(String key);

    Future<Map<String, Content>> getAllContent(Collection<String> keys);

    Future<Void> warm(Collection<String> keys);

    ValuesJson json();

    OfWrites writes();
  }

  /** What clients can ask of a cache's writer. */
  public interface OfWrites {
    Future<Void> putContent(String key, Content content);

    Future<Void> putJson(String key, Object value);

    Future<Void> remove(String key);

    Future<List<WriteQueue.Letter>> letters(@Nullable String after);

    DeadLetters deadLetters();
  }

  private BusActions() {}

  /** Those of the node's address, such as {@code corral}. */
  public static Map<String, BusService.Action> of(OfNode node) {
    return Map.of(
        "invalidate",
        body -> node.invalidate(new Invalidation(body)).map(new JsonObject()),
        "setMode",
        body -> node.setMode(ModeChange.of(body)).map(new JsonObject()),
        "status",
        body -> node.status(),
        "inspect",
        body -> node.inspect(cacheOf(body, "key"), keyOf(body, "cache")),
        "top",
        body -> node.top(cacheOf(body)));
  }

  /** Those of a cache's address, such as {@code corral.product}. */
  public static Map<String, BusService.Action> of(OfCache cache) {
    return Map.of(
        "get",
        body ->
            cache
                .getContent(keyOf(body))
                .compose(
                    entry -> cache.json().tree(entry.value()).map(value -> replyOf(entry, value))),
        "getAll",
        body -> cache.getAllContent(keysOf(body)).compose(cache.json()::tree),
        "warm",
        body -> cache.warm(keysOf(body)).map(new JsonObject()),
        "put",
        body -> put(cache.writes(), body).map(new JsonObject()),
        "remove",
        body -> cache.writes().remove(keyOf(body, "value")).map(new JsonObject()),
        "deadLetters",
        body ->
            cache
                .writes()
                .letters(afterOf(body))
                .map(letters -> LettersJson.of(letters, JsonValues.FOR_BUS)),
        "retryDeadLetters",
        body -> retry(cache.writes().deadLetters(), body.isEmpty() ? null : keysOf(body)),
        "discardDeadLetters",
        body -> discard(cache.writes().deadLetters(), body.isEmpty() ? null : keysOf(body)));
  }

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

  private static Future<Void> put(OfWrites writes, JsonObject body) {
    String key = keyOf(body, "value");
    Object value = body.getValue("value");
    if (value == null) {
      throw new CorralException(
          ErrorCode.BAD_REQUEST, "value is missing; to remove the key, use the action remove");
    }
    return writes.putJson(key, value);
  }

  private static @Nullable String afterOf(JsonObject body) {
    Requests.read(body, fields -> fields.string("after", after -> {}));
    return body.getString("after");
  }

  /** Reads {@code {keys}}. */
  public static List<String> keysOf(JsonObject body) {
    List<String> keys = new ArrayList<>();
    Requests.read(body, fields -> fields.strings("keys", keys::addAll).require("keys"));
    return keys;
  }

  private static String cacheOf(JsonObject body, String... others) {
    Requests.read(body, fields -> fields.string("cache", cache -> {}).skip(others));
    return Requests.cacheName(body.getString("cache"));
  }

  private static String keyOf(JsonObject body, String... others) {
    Requests.read(body, fields -> fields.string("key", key -> {}).skip(others));
    return Requests.key(body.getString("key"));
  }

  private static JsonObject replyOf(Entry<Content> entry, @Nullable Object value) {
    return new JsonObject()
        .put("found", entry.value() != null)
        .put("value", value)
        .put("source", entry.source().name())
        .put("ageMs", entry.age().toMillis())
        .put("stale", entry.stale());
  }
}
