package io.corral.impl.flight;

/** What nodes ask each other in an election. A {@link Verdict} answers it. */
public sealed interface Ballot {
  /** Stands for no node, and for no ticket. */
  long NOBODY = 0;

  /**
   * To the arbiter: make me the leader, unless another node is.
   *
   * @param ticket tells this campaign from the sender's others for the same key
   * @param failedTicket that of a leader which has let the sender down, and may be replaced
   */
  record Elect(long slot, long ticket, long failedTicket) implements Ballot {}

  /** To the arbiter: I have finished. */
  record Release(long slot, long ticket) implements Ballot {}

  /** To the leader: send me the result. */
  record Fetch(CacheKey key) implements Ballot {}
}
