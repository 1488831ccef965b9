package io.corral.impl.election;

/** What a node asks of a key's arbiter. */
public sealed interface Petition {
  /**
   * Make me the leader, unless another node is.
   *
   * @param ticket tells this campaign from the sender's others for the same key
   * @param failedTicket that of a leader which has let the sender down, and may be replaced
   * @param interval the cache's {@code minReloadInterval}
   */
  record Elect(long slot, long ticket, long failedTicket, long interval) implements Petition {}

  /** I have finished, and the key's next load must wait for {@code cooldown}. */
  record Release(long slot, long ticket, long cooldown) implements Petition {}
}
