package io.corral.impl.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.impl.bus.Inquiries;
import io.corral.impl.config.Fields;
import io.corral.impl.election.Ballot;
import io.corral.impl.read.Inspection;
import io.corral.impl.value.Content;
import io.corral.impl.value.Stored;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The JSON of {@link Corral#inspect}. */
public final class CopiesReport {
  private static final int PREVIEW_BYTES = 200;

  private CopiesReport() {}

  /** One node's part, with the options of the cache there, and whether it has a loader. */
  public static JsonObject of(Inspection seen, CacheOptions options, boolean canLoad) {
    int version = options.getVersion();
    JsonObject redis = JsonObject.of("version", version, "copy", copyOf(seen.redis()));
    if (seen.redisTrouble() != null) {
      redis.put("error", seen.redisTrouble());
    }
    return new JsonObject()
        .put("version", version)
        .put("copy", copyOf(seen.local()))
        .put("read", readOf(seen, options.writesBehind(), canLoad))
        .put("load", loadOf(seen.fetching()))
        .put("lastInvalidation", causeOf(seen.last()))
        .put("queued", seen.queued())
        .put("redis", redis);
  }

  /** Redis has one entry for each version, shown as the first node that could read it judges it. */
  public static JsonObject merge(String cache, String key, List<JsonObject> nodes) {
    Map<Integer, JsonObject> redis = new TreeMap<>();
    boolean queued = false;
    for (JsonObject node : nodes) {
      if (node.getValue("redis") instanceof JsonObject entry) {
        redis.merge(
            entry.getInteger("version"),
            entry,
            (first, next) -> first.containsKey("error") ? next : first);
        queued |= node.getBoolean("queued");
      }
      node.fieldNames().removeAll(List.of("redis", "queued"));
    }
    JsonObject last =
        nodes.stream()
            .map(node -> node.getJsonObject("lastInvalidation"))
            .filter(Objects::nonNull)
            .min(Comparator.comparingLong(cause -> cause.getLong("ageMs")))
            .orElse(null);
    return new JsonObject()
        .put("cache", cache)
        .put("key", key)
        .put("nodes", new JsonArray(nodes))
        .put("redis", new JsonArray(List.copyOf(redis.values())))
        .put("queued", queued)
        .put("lastInvalidation", last);
  }

  /** What a read would do: an {@code outcome}, and {@code words} that follow "A read". */
  private static JsonObject readOf(Inspection seen, boolean writesBehind, boolean canLoad) {
    return switch (seen.outlook()) {
      case FRESH -> read("fresh", "gets a fresh copy");
      case STALE_WHILE_REVALIDATING ->
          canLoad || seen.fetching() != null
              ? read("stale", "gets the stale copy at once, while a refresh runs in the background")
              : read(
                  "stale",
                  "gets the stale copy at once, unless the caller brings a loader and so waits for a refresh");
      case STALE_WHILE_FAILING ->
          read("stale", "gets the stale copy at once, because the last load failed");
      case STALE_IF_LOAD_FAILS, LOAD -> missOf(seen, writesBehind, canLoad);
    };
  }

  private static JsonObject missOf(Inspection seen, boolean writesBehind, boolean canLoad) {
    if (seen.queued()) {
      return read("queued", "gets the value of the queued write");
    }
    boolean fallsBack = seen.outlook() == Inspection.NextRead.STALE_IF_LOAD_FAILS;
    String obstacle =
        writesBehind && seen.queueUnreadable()
            ? "the queue of writes cannot be read"
            : canLoad ? null : "the node has no loader, unless the caller brings one";
    if (obstacle != null) {
      return fallsBack
          ? read("stale", "gets the stale copy, because " + obstacle)
          : read("fails", "fails, because " + obstacle);
    }
    return fallsBack
        ? read("load-or-stale", "waits for a load, and gets the stale copy only if that fails")
        : read("load", "waits for a load");
  }

  private static JsonObject read(String outcome, String words) {
    return JsonObject.of("outcome", outcome, "words", words);
  }

  private static @Nullable JsonObject copyOf(Inspection.@Nullable Held held) {
    if (held == null) {
      return null;
    }
    Stored stored = held.stored();
    Content content = stored.content();
    return new JsonObject()
        .put("state", Fields.spelling(held.state()))
        .put("valid", held.state() != Inspection.Condition.INVALID)
        .put("why", held.why())
        .put("ageMs", NANOSECONDS.toMillis(held.age()))
        .put("remainingMs", NANOSECONDS.toMillis(held.remaining()))
        .put("tags", new JsonArray(stored.tags()))
        .put("absent", content == null)
        .put("size", stored.size())
        .put(
            "preview",
            content == null
                ? null
                : new String(content.bytes(), 0, Math.min(PREVIEW_BYTES, stored.size()), UTF_8));
  }

  private static @Nullable JsonObject loadOf(Inspection.@Nullable Fetching flight) {
    if (flight == null) {
      return null;
    }
    Long loadingFor = flight.loadingFor();
    boolean following = flight.leader() != Ballot.NOBODY;
    return new JsonObject()
        .put("state", loadingFor != null ? "loading" : following ? "following" : "waiting")
        .put("leader", following ? Inquiries.nameOf(flight.leader()) : null)
        .put("ageMs", NANOSECONDS.toMillis(loadingFor != null ? loadingFor : flight.age()))
        .put("reads", flight.reads());
  }

  private static @Nullable JsonObject causeOf(Inspection.@Nullable Cause cause) {
    return cause == null
        ? null
        : JsonObject.of(
            "of", cause.of(), "soft", cause.soft(), "ageMs", NANOSECONDS.toMillis(cause.age()));
  }
}
