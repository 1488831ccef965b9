package io.corral.node;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.Node;
import org.jspecify.annotations.Nullable;

/** How far the node has come, for the HTTP API, which listens before there is one. */
final class Readiness {
  private volatile @Nullable Node node;
  private volatile boolean stopping;

  void started(Node node) {
    this.node = node;
  }

  void stopping() {
    stopping = true;
  }

  boolean isStopping() {
    return stopping;
  }

  boolean isReady() {
    return node != null && !stopping;
  }

  /** The node, which goes on serving while it stops. */
  Node node() {
    Node running = node;
    if (running == null) {
      throw new CorralException(ErrorCode.OVERLOADED, "this node is still starting");
    }
    return running;
  }
}
