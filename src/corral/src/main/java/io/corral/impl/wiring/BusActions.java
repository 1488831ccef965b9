package io.corral.impl.wiring;

import io.corral.CorralException;
import io.corral.Entry;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.impl.bus.BusService;
import io.corral.impl.bus.LettersJson;
import io.corral.impl.codec.JsonValues;
import io.corral.impl.request.LetterRequests;
import io.corral.impl.request.ModeChange;
import io.corral.impl.request.Requests;
import io.corral.impl.value.Content;
import io.vertx.core.Future;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the public addresses on the event bus do. */
final class BusActions {
  private BusActions() {}

  /** Those of the node's address, such as {@code corral}. */
  static Map<String, BusService.Action> of(Node node, NodeLoop loop, Reports reports) {
    OffBusCaches offBus = reports.offBus(loop);
    return Map.of(
        "invalidate",
        body -> {
          Invalidation asked = new Invalidation(body);
          return offBus
              .check(asked)
              .compose(allowed -> node.invalidate(asked))
              .map(new JsonObject());
        },
        "setMode",
        body -> {
          ModeChange asked = ModeChange.of(body);
          return offBus.check(asked).compose(allowed -> node.setMode(asked)).map(new JsonObject());
        },
        "barrier",
        body -> node.barrier().map(new JsonObject()),
        "status",
        body -> node.status(Audience.BUS),
        "inspect",
        body ->
            node.operators()
                .run(
                    () ->
                        reports.inspect(cacheOf(body, "key"), keyOf(body, "cache"), Audience.BUS)),
        "top",
        body -> node.operators().run(() -> reports.top(cacheOf(body), Audience.BUS)));
  }

  /** Those of a cache's address, such as {@code corral.product}. */
  static Map<String, BusService.Action> of(NodeCache cache) {
    return Map.of(
        "get",
        body ->
            cache
                .getContent(keyOf(body))
                .compose(
                    entry -> cache.json().tree(entry.value()).map(value -> replyOf(entry, value))),
        "getAll",
        body -> cache.getAllContent(Requests.keysOf(body)).compose(cache.json()::tree),
        "warm",
        body -> cache.warm(Requests.keysOf(body)).map(new JsonObject()),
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
        body -> LetterRequests.retry(cache.writes(), keysIfAny(body)),
        "discardDeadLetters",
        body -> LetterRequests.discard(cache.writes(), keysIfAny(body)));
  }

  private static Future<Void> put(CacheWrites writes, JsonObject body) {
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

  private static @Nullable List<String> keysIfAny(JsonObject body) {
    return body.isEmpty() ? null : Requests.keysOf(body);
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
