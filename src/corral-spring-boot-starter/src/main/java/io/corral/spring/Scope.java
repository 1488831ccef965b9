package io.corral.spring;

import io.corral.Load;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A load or a method that is under way. What is read or tagged within it counts for it. */
final class Scope {
  private static final ThreadLocal<@Nullable Scope> CURRENT = new ThreadLocal<>();

  /**
   * One key's load.
   *
   * @param entry runs a task as a part of it
   */
  record RunningLoad(SpringCache cache, String key, Load load, Executor entry) {}

  private final @Nullable Scope outer;
  private final @Nullable RunningLoad loading;
  private final List<String> tags = new ArrayList<>(0);
  private volatile boolean rolledBack;
  private volatile boolean unwritten;
  private volatile boolean read;
  private volatile boolean ended;

  Scope(@Nullable Scope outer, @Nullable RunningLoad loading) {
    this.outer = outer;
    this.loading = loading;
  }

  static @Nullable Scope current() {
    return CURRENT.get();
  }

  /** Takes a step now, on this thread, within the scope. */
  static <T> T within(@Nullable Scope scope, Supplier<T> step) {
    Scope before = CURRENT.get();
    if (scope == null || scope == before) {
      return step.get();
    }
    RunningLoad nearest = scope.nearestLoad();
    CURRENT.set(scope);
    try {
      return StepResult.ofDone(
              CompletableFuture.supplyAsync(step, nearest == null ? Runnable::run : nearest.entry))
          .getUnchecked();
    } finally {
      CURRENT.set(before);
    }
  }

  /** Whether this key's load is waiting for it, as when two layers cache under the same key. */
  boolean isLoading(SpringCache cache, String key) {
    return (!ended && loading != null && loading.cache == cache && loading.key.equals(key))
        || (outer != null && outer.isLoading(cache, key));
  }

  synchronized void tag(String tag) {
    tags.add(tag);
    RunningLoad nearest = nearestLoad();
    if (nearest != null) {
      nearest.load.tag(tag);
    }
  }

  synchronized List<String> tags() {
    return List.copyOf(tags);
  }

  /** A transaction within it has been rolled back, so its value may show what never was. */
  void onRollback() {
    rolledBack = true;
    if (outer != null) {
      outer.onRollback();
    }
  }

  boolean hasRolledBack() {
    return rolledBack;
  }

  /** A commit within it may have left out a change to an entity, which a put must not store. */
  void onUnwritten() {
    unwritten = true;
    if (outer != null) {
      outer.onUnwritten();
    }
  }

  boolean mayShowUnwritten() {
    return unwritten;
  }

  /** A cached method has been called within it. A put cannot say that it depends on that one. */
  static void onRead(@Nullable Scope within) {
    for (Scope scope = within; scope != null && !scope.read; scope = scope.outer) {
      scope.read = true;
    }
  }

  boolean hasRead() {
    return read;
  }

  void end() {
    ended = true;
  }

  private @Nullable RunningLoad nearestLoad() {
    return loading != null || outer == null ? loading : outer.nearestLoad();
  }
}
