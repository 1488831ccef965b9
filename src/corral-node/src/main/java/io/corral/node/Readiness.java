package io.corral.node;

import io.corral.Corral;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.spi.RunningNode;
import org.jspecify.annotations.Nullable;

/** How far the node has come, for the HTTP API, which listens before there is one. */
final class Readiness {
  private volatile @Nullable Corral node;
  private volatile boolean stopping;

  void started(Corral node) {
    this.node = node;
  }

  void stopping() {
    stopping = true;
  }

  boolean isStopping() {
    return stopping;
  }

  boolean isRunning() {
    return node != null && !stopping;
  }

  /** Throws unless the node should be sent requests. */
  void require() {
    if (stopping) {
      throw new CorralException(ErrorCode.OVERLOADED, "this node is stopping");
    }
    // Anyone may ask, so the cause is left to the status, which needs the token.
    if (RunningNode.of(node()).redisRefusal() != null) {
      throw new CorralException(
          ErrorCode.OVERLOADED, "this node cannot use its Redis; its status and its log say why");
    }
  }

  /** The node, which goes on serving while it stops. */
  Corral node() {
    Corral running = node;
    if (running == null) {
      throw new CorralException(ErrorCode.OVERLOADED, "this node is still starting");
    }
    return running;
  }
}
