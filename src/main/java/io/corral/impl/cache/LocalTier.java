package io.corral.impl.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.corral.impl.coherence.View;
import java.util.Iterator;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The copies of one cache under one view. Any thread may look for a hit; only the loop adds.
 *
 * <p>Caffeine bounds the size and nothing else: its own expiry would read the clock a second time.
 */
final class LocalTier {
  /** Caffeine's node and table slot, a {@link Copy} and its parts, and the key's object. */
  private static final int ENTRY_OVERHEAD = 400;

  private static final int TAG_OVERHEAD = 56;

  private final View view;
  private final Cache<String, Copy> copies;
  private final boolean needsLease;

  LocalTier(
      View view, long maxSize, boolean needsLease, Executor housekeeping, Runnable onEvicted) {
    this.view = view;
    this.needsLease = needsLease;
    this.copies =
        Caffeine.newBuilder()
            .maximumWeight(maxSize)
            .weigher(LocalTier::weigh)
            .evictionListener((key, copy, cause) -> onEvicted.run())
            .executor(housekeeping)
            .build();
  }

  /** Rule 4(a) but for expiry: the key's copy, if no record covers it and the node may serve it. */
  @Nullable Copy find(String key, long now) {
    if (!view.isLeased(now) && needsLease) {
      return null;
    }
    long pos = view.pos();
    Copy copy = copies.getIfPresent(key);
    return copy != null && copy.isCurrent(pos) ? copy : null;
  }

  boolean needsLease() {
    return needsLease;
  }

  /** The key's copy, valid or not, for a read. */
  @Nullable Copy get(String key) {
    return copies.getIfPresent(key);
  }

  /** The same, without counting as a use. */
  @Nullable Copy peek(String key) {
    return copies.policy().getIfPresentQuietly(key);
  }

  void put(String key, Copy copy) {
    copies.put(key, copy);
  }

  void remove(String key, Copy copy) {
    copies.asMap().remove(key, copy);
  }

  Iterator<Map.Entry<String, Copy>> entries() {
    return copies.asMap().entrySet().iterator();
  }

  long count() {
    return copies.estimatedSize();
  }

  long bytes() {
    return copies.policy().eviction().orElseThrow().weightedSize().orElseThrow();
  }

  private static int weigh(String key, Copy copy) {
    // Twice the value: its bytes, and the object that they are decoded to.
    int weight = ENTRY_OVERHEAD + key.length() + 2 * copy.stored().size();
    weight += 2 * Long.BYTES * copy.stored().inherited().length;
    for (String tag : copy.stored().tags()) {
      weight += TAG_OVERHEAD + tag.length();
    }
    return weight;
  }
}
