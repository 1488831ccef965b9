package io.corral;

import io.corral.impl.config.Fields;
import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Any mix of keys, tags and whole caches, to be invalidated in one call. It holds up to 100,000
 * items. Its JSON is {@code {"keys": {"product": ["42"]}, "tags": ["brand:7"], "caches": ["menu"],
 * "soft": false}}, each part optional.
 *
 * <p>What breaks a limit is refused when it is added, with a {@link CorralException}.
 */
public final class Invalidation {
  private final Map<String, Set<String>> keys = new LinkedHashMap<>();
  private final Set<String> tags = new LinkedHashSet<>();
  private final Set<String> caches = new LinkedHashSet<>();
  private int size;
  private boolean soft;

  /** An invalidation of nothing yet. */
  public Invalidation() {}

  /** Reads the JSON above. */
  public Invalidation(JsonObject json) {
    try {
      Fields.of(json)
          .object("keys", this::addKeys)
          .strings("tags", list -> list.forEach(this::tag))
          .strings("caches", list -> list.forEach(this::cache))
          .flag("soft", flag -> soft = flag)
          .refuseOthers();
    } catch (IllegalArgumentException e) {
      throw badRequest(e);
    }
  }

  private void addKeys(JsonObject byCache) {
    Fields fields = Fields.of(byCache);
    for (String cache : byCache.fieldNames()) {
      fields.strings(cacheName(cache), list -> keys(cache, list));
    }
  }

  /** Adds one key of a cache. */
  public Invalidation key(String cache, String key) {
    return keys(cache, Collections.singleton(key));
  }

  /** Adds keys of a cache. */
  public Invalidation keys(String cache, Collection<String> keys) {
    Set<String> known = this.keys.computeIfAbsent(cacheName(cache), name -> new LinkedHashSet<>());
    keys.forEach(key -> add(known, checked(Limits::key, key)));
    return this;
  }

  /** Adds one typed key. Without the cache at hand, add its {@link KeyType#text}. */
  public <K> Invalidation key(KeyedCache<K, ?> cache, K key) {
    return key(cache.name(), cache.keyType().text(key));
  }

  /** Adds typed keys. */
  public <K> Invalidation keys(KeyedCache<K, ?> cache, Collection<K> keys) {
    return keys(cache.name(), keys.stream().map(cache.keyType()::text).toList());
  }

  /** Adds every value that carries the tag, in all caches. */
  public Invalidation tag(String tag) {
    return add(tags, checked(Limits::tag, tag));
  }

  /** Adds every key of a cache. */
  public Invalidation cache(String cache) {
    return add(caches, cacheName(cache));
  }

  /**
   * Makes the values expired instead of invalid, so that {@code staleWhileRevalidate} and {@code
   * staleIfError} apply from now. Once it has succeeded, no read returns them except marked stale.
   */
  public Invalidation soft() {
    soft = true;
    return this;
  }

  /** See {@link #soft}. */
  public boolean isSoft() {
    return soft;
  }

  private Invalidation add(Set<String> items, String item) {
    if (!items.contains(item)) {
      if (size == Limits.INVALIDATION_ITEMS) {
        throw new CorralException(
            ErrorCode.TOO_LARGE,
            "an invalidation has more than 100,000 items; split it, or invalidate a tag or a cache");
      }
      items.add(item);
      size++;
    }
    return this;
  }

  /** How many keys, tags and caches it names. */
  public int size() {
    return size;
  }

  /** The keys, by cache. */
  public Map<String, List<String>> getKeys() {
    Map<String, List<String>> copy = new LinkedHashMap<>();
    keys.forEach((cache, ofCache) -> copy.put(cache, List.copyOf(ofCache)));
    return copy;
  }

  /** The tags. */
  public List<String> getTags() {
    return List.copyOf(tags);
  }

  /** The whole caches. */
  public List<String> getCaches() {
    return List.copyOf(caches);
  }

  /** The JSON above. */
  public JsonObject toJson() {
    JsonObject byCache = new JsonObject();
    keys.forEach((cache, ofCache) -> byCache.put(cache, array(ofCache)));
    return JsonObject.of(
        "keys", byCache, "tags", array(tags), "caches", array(caches), "soft", soft);
  }

  private static String cacheName(String name) {
    return checked(given -> Limits.name("cache name", given), name);
  }

  private static String checked(UnaryOperator<String> check, String item) {
    try {
      return check.apply(item);
    } catch (IllegalArgumentException e) {
      throw badRequest(e);
    }
  }

  private static CorralException badRequest(IllegalArgumentException cause) {
    return new CorralException(ErrorCode.BAD_REQUEST, Text.reason(cause));
  }

  private static JsonArray array(Set<String> items) {
    return new JsonArray(new ArrayList<>(items));
  }
}
