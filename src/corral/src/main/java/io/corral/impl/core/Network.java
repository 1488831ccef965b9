package io.corral.impl.core;

import io.corral.impl.coherence.Peers;

/** Carries one node's messages to the others, and theirs to it. */
public interface Network {
  /** The way to send messages that get replies of this type. */
  <M, R> Peers<M, R> peers(Class<R> replies);

  /** Says who gets the messages of a type. */
  <M> void route(Class<M> type, Peers.Receiver<M, ?> receiver);
}
