package io.corral.impl.coherence;

/**
 * What nodes tell each other about the log. An empty reply is an ack: to {@link Records}, it says
 * that the receiver has applied them.
 */
public sealed interface Notice permits Records, Notice.Drop, Notice.Hello, Notice.Goodbye {

  /** An invalidation could not be logged: drop the local copies that it covers (rule 8). */
  record Drop(long[] scopes) implements Notice {}

  /** The sender has joined. The ack says that the receiver's roster has it too. */
  record Hello() implements Notice {}

  /** The sender has stopped serving for good, so nobody need wait for its lease. */
  record Goodbye() implements Notice {}
}
