package io.corral.impl.redis;

import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.buffer.Buffer;

/**
 * A namespace's channels in Redis: one for each node, and one that all share. Either call fails
 * with {@link Forbidden} if Redis does not let this user make it. Use it on the loop.
 */
public interface PubSub {
  /** Stands for the shared channel. Nodes' ids are odd. */
  long EVERYONE = 0;

  /** Gives the number of subscribers that Redis has counted. */
  Future<Long> publish(long node, Buffer message);

  /**
   * Listens to a node's channel and the shared one, on a new connection.
   *
   * @return a future that fails when the subscription ends or cannot be made, unless it dies in
   *     silence
   */
  Future<Void> subscribe(long node, Runnable onSubscribed, Handler<Buffer> messages);

  /** Ends the subscription, or the attempt at one. Its handlers are called no more. */
  void unsubscribe();

  /** An ACL forbids pub/sub, or the server lacks it. */
  final class Forbidden extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Forbidden(String message) {
      super(message, null, false, false);
    }
  }
}
