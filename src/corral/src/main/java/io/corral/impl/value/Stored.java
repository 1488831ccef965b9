package io.corral.impl.value;

import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.Stamp;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The result of one load, the same in every tier and on every node. Times are in nanoseconds.
 *
 * @param stamp the loading node's position just before it called the loader
 * @param loadedAt when the loader returned, by Redis's clock
 * @param lifetime zero for a result that only goes to the reads that waited for it, and negative
 *     for one that was made from a value which had expired that long before
 * @param ownTtl whether its loader gave it a ttl above the cache's, which then holds on every node
 * @param loadTime how long the loader took
 * @param inherited the scopes of the values that the loader read
 * @param content null when the origin has no such value
 */
public record Stored(
    Stamp stamp,
    long loadedAt,
    long lifetime,
    boolean ownTtl,
    long loadTime,
    Trust trust,
    List<String> tags,
    long[] inherited,
    @Nullable String etag,
    @Nullable Content content) {

  /** How far a value can be trusted, from most to least. The entry format has this order. */
  public enum Trust {
    FULL,
    /**
     * No stale window follows its lifetime: a replica may have given it before a change arrived, or
     * its origin forbids that.
     */
    PROVISIONAL,
    /** Its loader went on after a nested read had failed. */
    PARTIAL,
    /** It was made from a stale value, and so is stale itself. */
    STALE
  }

  /** The same value, with a later stamp. */
  public Stored at(Stamp later) {
    return new Stored(
        later, loadedAt, lifetime, ownTtl, loadTime, trust, tags, inherited, etag, content);
  }

  /** Every scope whose invalidation ends this value, the key's first. */
  public long[] scopes(CacheKey key) {
    return scopes(key, content, tags, inherited);
  }

  public static long[] scopes(
      CacheKey key, @Nullable Content content, List<String> tags, long[] inherited) {
    // An absent value might have any tag once it exists, unless its loader said which (rule 9).
    boolean tagsUnknown = content == null && tags.isEmpty();
    int own = 3 + (tagsUnknown ? 1 : tags.size());
    long[] tables = tags.isEmpty() ? Inheritance.NONE.scopes() : tablesOf(tags);
    long[] scopes = new long[own + tables.length + inherited.length];
    scopes[0] = Scopes.ofKey(key.cache(), key.key());
    scopes[1] = Scopes.ofCache(key.cache());
    scopes[2] = Scopes.ALL;
    for (int i = 3; i < own; i++) {
      scopes[i] = tagsUnknown ? Scopes.UNKNOWN_TAGS : Scopes.ofTag(tags.get(i - 3));
    }
    System.arraycopy(tables, 0, scopes, own, tables.length);
    System.arraycopy(inherited, 0, scopes, own + tables.length, inherited.length);
    return scopes;
  }

  private static long[] tablesOf(List<String> tags) {
    return tags.stream()
        .map(Scopes::tableOf)
        .filter(Objects::nonNull)
        .distinct()
        .mapToLong(Scopes::ofRows)
        .toArray();
  }

  /** Whether it may be served after its lifetime. */
  public boolean canGoStale() {
    return content != null && mayOutlive();
  }

  /** The same for a value that is made from it, for which an absent part is as good as any. */
  public boolean mayOutlive() {
    return trust == Trust.STALE ? lifetime < 0 : trust == Trust.FULL && lifetime > 0;
  }

  /**
   * Whether its loader may say that it still holds. It cannot say so for the values that it read.
   */
  public boolean canBeKept() {
    return canGoStale() && inherited.length == 0;
  }

  /** Whether it is a stopgap, made while something that it needs was failing or stale. */
  public boolean isDegraded() {
    return trust == Trust.PARTIAL || trust == Trust.STALE;
  }

  public int size() {
    return content == null ? 0 : content.length();
  }
}
