package io.corral.impl.election;

import io.corral.impl.value.CacheKey;
import java.util.List;

/** What nodes ask each other in an election. A {@link Verdict} answers it. */
public sealed interface Ballot {
  /** Stands for no node, and for no ticket. */
  long NOBODY = 0;

  /** To an arbiter: all that the sender has for it just now, in order. */
  record Petitions(List<Petition> all) implements Ballot {}

  /**
   * To the leader: send me the key's result.
   *
   * @param ticket that of the campaign that told the sender to wait, or {@link #NOBODY}
   */
  record Fetch(CacheKey key, long ticket) implements Ballot {}
}
