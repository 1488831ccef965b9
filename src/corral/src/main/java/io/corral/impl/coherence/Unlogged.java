package io.corral.impl.coherence;

import io.corral.impl.config.Limits;
import io.vertx.core.Future;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongPredicate;

/**
 * Rule 8: invalidations that Redis has missed, this node's own and those that its peers told of.
 */
final class Unlogged {
  private static final int MOST = 2 * Limits.INVALIDATION_ITEMS;

  /** Its entry in the map, and its share of a call that logs it. */
  private static final long BYTES_EACH = 112;

  private final LongPredicate room;

  /** Each scope with the time when this node last heard of it. */
  private final Map<Long, Long> heardAt = new LinkedHashMap<>();

  private boolean due;

  /** With what holds so many bytes for them, in place of those before, or says that it cannot. */
  Unlogged(LongPredicate room) {
    this.room = room;
  }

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
    if (heardAt.size() > MOST || heardAt.containsKey(Scopes.ALL) || !pay()) {
      heardAt.clear();
      heardAt.put(Scopes.ALL, now);
      pay();
    }
  }

  /** Whether there is one that {@link #log} has not been given since the node last heard of it. */
  boolean isDue() {
    return due;
  }

  /** Has them all appended, and forgets them once that is confirmed. */
  Future<Void> log(Function<long[], Future<Void>> append) {
    due = false;
    long[] scopes = heardAt.keySet().stream().mapToLong(Long::longValue).toArray();
    long[] times = heardAt.values().stream().mapToLong(Long::longValue).toArray();
    return append
        .apply(scopes)
        .onSuccess(
            confirmed -> {
              for (int i = 0; i < scopes.length; i++) {
                heardAt.remove(scopes[i], times[i]);
              }
              pay();
            });
  }

  /** Returns whether there is room for them all. */
  private boolean pay() {
    return room.test(heardAt.size() * BYTES_EACH);
  }
}
