package io.corral.impl.purge;

import io.vertx.core.Future;

/** An edge, as the loop sees it. Times are in nanoseconds. */
public interface Target {
  /** The same on all the nodes that share the edge. */
  String id();

  int scopesPerPurge();

  long interval();

  /** Completes on the loop. */
  Future<Void> purge(long[] scopes, boolean soft);

  /** How long the edge has asked to be left alone with this failure, or 0. */
  long pauseAfter(Throwable failure);
}
