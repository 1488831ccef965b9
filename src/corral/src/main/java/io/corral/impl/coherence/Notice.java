package io.corral.impl.coherence;

/**
 * What nodes tell each other about the log. An empty reply is an ack: to {@link Records}, it says
 * that the receiver has applied them.
 */
public sealed interface Notice
    permits Records, Notice.Drop, Notice.Hello, Notice.Goodbye, Notice.Ended, Notice.Outage {

  /** An invalidation could not be logged: drop the copies that it covers, and log it (rule 8). */
  record Drop(long[] scopes) implements Notice {}

  /** The sender has joined. The ack says that the receiver's roster has it too. */
  record Hello() implements Notice {}

  /** The sender has stopped serving for good, so nobody need wait for its lease. */
  record Goodbye() implements Notice {}

  /** The sender has seen Redis's address lead from these epochs to another (rule 24). */
  record Ended(long[] epochs) implements Notice {}

  /** So long ago, the sender did without Redis. It may hold what Redis lacks (rule 29). */
  record Outage(long ago) implements Notice {}
}
