package io.corral.impl.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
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
  private final View view;
  private final Cache<String, Copy> copies;
  private final Policy<String, Copy> quietly;
  private final boolean needsLease;

  LocalTier(
      View view,
      long maxSize,
      Weights weights,
      boolean needsLease,
      Executor housekeeping,
      Runnable onEvicted) {
    this.view = view;
    this.needsLease = needsLease;
    this.copies =
        Caffeine.newBuilder()
            .maximumWeight(maxSize)
            .weigher(weights::of)
            .evictionListener((key, copy, cause) -> onEvicted.run())
            .executor(housekeeping)
            .build();
    this.quietly = copies.policy();
  }

  /** Rule 4(a) but for expiry: the key's copy, if no record covers it and the node may serve it. */
  @Nullable Copy find(String key, long now) {
    if (!view.isLeased(now) && needsLease) {
      return null;
    }
    long pos = view.pos();
    Copy copy = peek(key);
    if (copy == null || !copy.isCurrent(pos)) {
      return null;
    }
    // A hundred uses a second tell Caffeine all it needs of a hot key, and each costs it more than
    // the look.
    if (copy.noteUse(now)) {
      get(key);
    }
    return copy;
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
    return quietly.getIfPresentQuietly(key);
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
}
