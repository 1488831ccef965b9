package io.corral.impl.tier;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import io.corral.impl.coherence.View;
import io.corral.impl.value.Copy;
import io.corral.impl.value.Weights;
import java.util.Iterator;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The copies of one cache under one view. Any thread may look for a hit; only the loop adds.
 *
 * <p>Caffeine bounds the size and nothing else: its own expiry would read the clock a second time.
 */
public final class LocalTier {
  /** For each copy that it has ever held at once: Caffeine's table and its sketch never shrink. */
  private static final int KEPT_A_COPY = 24;

  private final View view;
  private final Cache<String, Copy> copies;
  private final Policy<String, Copy> quietly;
  private final Shortcuts shortcuts;
  private final boolean needsLease;
  private long mostCopies;

  /** Any thread sets it. A lost update does no harm. */
  private boolean used;

  LocalTier(
      View view,
      long maxSize,
      Weights weights,
      boolean needsLease,
      Executor housekeeping,
      Consumer<String> onEvicted) {
    this.view = view;
    this.needsLease = needsLease;
    this.shortcuts = new Shortcuts(maxSize);
    this.copies =
        Caffeine.newBuilder()
            .maximumWeight(maxSize)
            .weigher(weights::of)
            .<String, Copy>evictionListener(
                (key, copy, cause) -> {
                  shortcuts.remove(requireNonNull(copy));
                  onEvicted.accept(requireNonNull(key));
                })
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
    Copy copy = shortcuts.find(key);
    if (copy == null) {
      copy = peek(key);
    }
    if (copy == null || !copy.isCurrent(pos)) {
      return null;
    }
    if (copy.noteUse(now)) {
      get(key);
      shortcuts.add(copy);
    }
    return copy;
  }

  public boolean needsLease() {
    return needsLease;
  }

  /** The key's copy, valid or not, for a read. */
  public @Nullable Copy get(String key) {
    used = true;
    return copies.getIfPresent(key);
  }

  /** The same, without counting as a use. */
  public @Nullable Copy peek(String key) {
    return quietly.getIfPresentQuietly(key);
  }

  void put(Copy copy) {
    Copy old = peek(copy.key());
    if (old != null) {
      shortcuts.remove(old);
    }
    copy.enter((old != null ? old : copy).key());
    copies.put(copy.key(), copy);
    shortcuts.makeRoomFor(count());
    mostCopies = Math.max(mostCopies, count());
  }

  void weighAgain(Copy copy) {
    copies.asMap().replace(copy.key(), copy, copy);
  }

  void resize(long maxSize) {
    quietly.eviction().orElseThrow().setMaximum(maxSize);
  }

  /** Whether it has been read since the last call. */
  boolean takeUse() {
    boolean was = used;
    used = false;
    return was;
  }

  /** The bytes that copies which are gone have left behind. */
  long residue() {
    long gone = Math.max(0, mostCopies - count());
    return gone * KEPT_A_COPY + shortcuts.bytes() * gone / Math.max(1, mostCopies);
  }

  public void remove(Copy copy) {
    copies.asMap().remove(copy.key(), copy);
    shortcuts.remove(copy);
  }

  Iterator<Copy> iterator() {
    return copies.asMap().values().iterator();
  }

  public long count() {
    return copies.estimatedSize();
  }

  /** Its size with every copy counted, though Caffeine's own task has yet to run. On the loop. */
  long exactBytes() {
    copies.cleanUp();
    return bytes();
  }

  public long bytes() {
    return copies.policy().eviction().orElseThrow().weightedSize().orElseThrow();
  }
}
