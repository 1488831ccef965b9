package io.corral.impl.flight;

/** What nodes ask each other in an election. A {@link Verdict} answers it. */
public sealed interface Ballot {
  /** Stands for "no node". */
  long NOBODY = 0;

  /** To the arbiter: make me the leader, unless another than {@code failedLeader} is. */
  record Elect(long slot, long failedLeader) implements Ballot {}

  /** To the arbiter: I have finished. */
  record Release(long slot) implements Ballot {}

  /** To the leader: send me the result. */
  record Fetch(CacheKey key) implements Ballot {}
}
