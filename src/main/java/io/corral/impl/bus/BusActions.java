package io.corral.impl.bus;

import static java.util.Objects.requireNonNull;

import io.corral.Entry;
import io.corral.Invalidation;
import io.corral.impl.cache.Content;
import io.corral.impl.codec.MediaTypes;
import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.ModeChange;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** What the public addresses on the event bus do. */
public final class BusActions {
  /** What clients can ask of a node. */
  public interface OfNode {
    Future<Void> invalidate(Invalidation invalidation);

    Future<Void> setMode(ModeChange change);

    Future<JsonObject> status();
  }

  /** What clients can ask of a cache. */
  public interface OfCache {
    Future<Entry<Content>> getContent(String key);

    Future<Map<String, Content>> getAllContent(Collection<String> keys);

    Future<Void> warm(Collection<String> keys);
  }

  private BusActions() {}

  /** Those of the node's address, such as {@code corral}. */
  public static Map<String, BusService.Action> of(OfNode node) {
    return Map.of(
        "invalidate", body -> node.invalidate(new Invalidation(body)).map(new JsonObject()),
        "setMode", body -> node.setMode(ModeChange.of(body)).map(new JsonObject()),
        "status", body -> node.status());
  }

  /** Those of a cache's address, such as {@code corral.product}. */
  public static Map<String, BusService.Action> of(OfCache cache) {
    return Map.of(
        "get", body -> cache.getContent(keyOf(body)).map(BusActions::replyOf),
        "getAll", body -> cache.getAllContent(keysOf(body)).compose(BusActions::onWorker),
        "warm", body -> cache.warm(keysOf(body)).map(new JsonObject()));
  }

  /** Reads {@code {keys}}. */
  public static List<String> keysOf(JsonObject body) {
    List<String> keys = new ArrayList<>();
    Fields.ofRequest(body, fields -> fields.strings("keys", keys::addAll).require("keys"));
    return keys;
  }

  private static Future<JsonObject> onWorker(Map<String, Content> contents) {
    return requireNonNull(Vertx.currentContext())
        .executeBlocking(() -> ValuesJson.forThisHeap().of(contents), false);
  }

  private static String keyOf(JsonObject body) {
    Fields.ofRequest(body, fields -> fields.string("key", key -> {}));
    return Limits.key(body.getString("key"));
  }

  private static JsonObject replyOf(Entry<Content> entry) {
    Content content = entry.value();
    return new JsonObject()
        .put("found", content != null)
        .put("value", content == null ? null : MediaTypes.toJsonValue(content))
        .put("source", entry.source().name())
        .put("ageMs", entry.age().toMillis())
        .put("stale", entry.stale());
  }
}
