package io.corral.impl.coherence;

import io.vertx.core.Future;

/**
 * Sends messages to other nodes. A message may be lost, late, repeated or overtaken.
 *
 * @param <M> the messages
 * @param <R> their replies
 */
public interface Peers<M, R> {

  /** Sends a request. The future fails if the node cannot be reached, or refuses. */
  Future<R> ask(long node, M message);

  /** Sends a message that needs no reply. */
  void tell(long node, M message);

  /** Sends a message to every other node that the bus can reach, on the roster or not. */
  void tellAll(M message);

  /** The other end: what a node does with a message. */
  interface Receiver<M, R> {
    Future<R> receive(long sender, M message);
  }
}
