package io.corral.impl.coherence;

import io.corral.Invalidation;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A scope is what one record invalidates: a 63-bit hash of a key, a tag or a whole cache. A
 * collision only invalidates too much. Redis holds these hashes, so the function must never change.
 */
public final class Scopes {
  /** Every value carries it. */
  public static final long ALL = 1;

  /** Values whose tags are unknown carry it, and every tag invalidation appends it (rule 9). */
  public static final long UNKNOWN_TAGS = 2;

  /**
   * Every record raises its floor. Values that may have been made from any other carry it (rule 9).
   */
  public static final long ANY_RECORD = 3;

  /** As {@link #UNKNOWN_TAGS}, for the tags that a change stream invalidates. */
  public static final long UNKNOWN_ROWS = 4;

  /** Hashes stay this far from 0, which marks an empty slot in {@link Floors}. */
  private static final long RESERVED = 16;

  private static final long FNV_BASIS = 0xcbf29ce484222325L;
  private static final long FNV_PRIME = 0x100000001b3L;

  private Scopes() {}

  public static long ofKey(String cache, String key) {
    // No cache name holds a colon, so the two parts cannot run into each other.
    return finish(fold(fold(fold(fold(FNV_BASIS, "k"), cache), ":"), key));
  }

  public static long ofTag(String tag) {
    return finish(fold(fold(FNV_BASIS, "t"), tag));
  }

  /** That of every value with a tag of one of the table's rows. */
  public static long ofRows(String table) {
    return ofTag(table + ":*");
  }

  /** The table of a tag such as {@code products:id=42}, or null for a tag of another form. */
  public static @Nullable String tableOf(String tag) {
    int colon = tag.indexOf(':');
    return colon > 0 && tag.indexOf('=', colon) > 0 ? tag.substring(0, colon) : null;
  }

  public static long ofCache(String cache) {
    return finish(fold(fold(FNV_BASIS, "c"), cache));
  }

  /** That of the fact that a cache's write-behind queue is empty (rule 19). */
  public static long ofQueue(String cache) {
    return finish(fold(fold(FNV_BASIS, "q"), cache));
  }

  /** That of the belief that a cache's loaders read no other values (rule 9). */
  public static long ofNesting(String cache) {
    return finish(fold(fold(FNV_BASIS, "n"), cache));
  }

  /** The record that makes the scope's values expired instead of invalid. */
  public static long soft(long scope) {
    return ~scope;
  }

  /** All the records that would end a value of these scopes, at once or softly. */
  public static LongStream hardAndSoft(long[] scopes) {
    return Arrays.stream(scopes).flatMap(scope -> LongStream.of(scope, soft(scope)));
  }

  /** Whether it is one of the constants here, and so names no key, tag or cache. */
  public static boolean isReserved(long scope) {
    return scope < RESERVED;
  }

  public static boolean isSoft(long record) {
    return record < 0;
  }

  /**
   * The records that an invalidation of these keys, which are its own, appends.
   *
   * @param unknown the scope of the values that may have one of its tags without saying so
   */
  public static long[] of(Invalidation invalidation, Map<String, List<String>> keys, long unknown) {
    LongStream.Builder scopes = LongStream.builder();
    keys.forEach((cache, named) -> named.forEach(key -> scopes.add(ofKey(cache, key))));
    invalidation.getCaches().forEach(cache -> scopes.add(ofCache(cache)));
    List<String> tags = invalidation.getTags();
    tags.forEach(tag -> scopes.add(ofTag(tag)));
    if (!tags.isEmpty()) {
      scopes.add(unknown);
    }
    return scopes.build().map(scope -> invalidation.isSoft() ? soft(scope) : scope).toArray();
  }

  /** Spreads every bit of the input over the output. It is the finalizer of SplitMix64. */
  public static long mix(long bits) {
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }

  private static long fold(long hash, String text) {
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * FNV_PRIME;
    }
    return hash;
  }

  private static long finish(long hash) {
    long scope = mix(hash) & Long.MAX_VALUE;
    return scope < RESERVED ? scope + RESERVED : scope;
  }
}
