package io.corral.impl.coherence;

import io.corral.impl.config.Limits;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Rule 8: invalidations that Redis has missed, this node's own and those that its peers told of.
 */
final class Unlogged {
  private static final int MOST = 2 * Limits.INVALIDATION_ITEMS;

  /** Each scope with the time when this node last heard of it. */
  private final Map<Long, Long> heardAt = new LinkedHashMap<>();

  private boolean due;

  int size() {
    return heardAt.size();
  }

  /** Whether one of them would end a value whose load began at that time. */
  boolean covers(long[] scopes, long begunAt) {
    for (long scope : scopes) {
      if (begunAt <= heardAt.getOrDefault(scope, Long.MIN_VALUE)) {
        return true;
      }
    }
    return false;
  }

  void add(long[] scopes, long now) {
    due = true;
    for (long scope : scopes) {
      heardAt.put(scope, now);
    }
    if (heardAt.size() > MOST || heardAt.containsKey(Scopes.ALL)) {
      heardAt.clear();
      heardAt.put(Scopes.ALL, now);
    }
  }

  /** Whether there is one that {@link #log} has not been given since the node last heard of it. */
  boolean isDue() {
    return due;
  }

  /** Has them all appended, and forgets them once that is confirmed. */
  Future<Void> log(Function<long[], Future<Void>> append) {
    due = false;
    Map<Long, Long> taken = new LinkedHashMap<>(heardAt);
    return append
        .apply(taken.keySet().stream().mapToLong(Long::longValue).toArray())
        .onSuccess(confirmed -> taken.forEach(heardAt::remove));
  }
}
