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
   * @param interval the cache's {@code minReloadInterval}
   */
  record Elect(long slot, long ticket, long failedTicket, long interval) implements Ballot {}

  /** To the arbiter: I have finished, and the key's next load must wait for {@code cooldown}. */
  record Release(long slot, long ticket, long cooldown) implements Ballot {}

  /**
   * To the leader: send me the key's result.
   *
   * @param ticket that of the campaign that told the sender to wait, or {@link #NOBODY}
   */
  record Fetch(CacheKey key, long ticket) implements Ballot {}
}
