package io.corral.impl.cache;

import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Stamp;
import io.corral.impl.flight.CacheKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of one load, the same in every tier and on every node. Times are in nanoseconds.
 *
 * @param stamp the loading node's position just before it called the loader
 * @param loadedAt when the loader returned, by Redis's clock
 * @param lifetime zero for a result that only goes to the reads that waited for it
 * @param loadTime how long the loader took
 * @param content null when the origin has no such value
 */
public record Stored(
    Stamp stamp,
    long loadedAt,
    long lifetime,
    long loadTime,
    List<String> tags,
    @Nullable Content content) {

  /** Every scope whose invalidation ends this value. */
  long[] scopes(CacheKey key) {
    // An absent value might have any tag once it exists, unless its loader said which (rule 9).
    boolean tagsUnknown = content == null && tags.isEmpty();
    long[] scopes = new long[3 + (tagsUnknown ? 1 : tags.size())];
    scopes[0] = Scopes.ofKey(key.cache(), key.key());
    scopes[1] = Scopes.ofCache(key.cache());
    scopes[2] = Scopes.ALL;
    for (int i = 3; i < scopes.length; i++) {
      scopes[i] = tagsUnknown ? Scopes.UNKNOWN_TAGS : Scopes.ofTag(tags.get(i - 3));
    }
    return scopes;
  }

  int size() {
    return content == null ? 0 : content.bytes().length;
  }
}
