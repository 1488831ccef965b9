package io.corral.impl.purge;

import io.vertx.core.Future;
import java.util.OptionalLong;

/** An edge, as the loop sees it. Times are in nanoseconds. */
public interface Target {
  /** The same on all the nodes that share the edge. */
  String id();

  int scopesPerPurge();

  long interval();

  /** Completes on the loop. */
  Future<Void> purge(long[] scopes, boolean soft);

  /**
   * If the failure is the edge's rate limit, the pause that it asked for, or 0 if it named none.
   */
  OptionalLong pauseAfter(Throwable failure);
}
