package io.corral.impl.election;

import java.util.List;
import java.util.Map;

/** The reply to a {@link Ballot}. */
public sealed interface Verdict {

  /** From an arbiter: a leader for each {@link Petition.Elect}, in their order. */
  record Leaders(List<Leader> all) implements Verdict {}

  /** From the leader: still loading; fetch again. */
  record Wait() implements Verdict {}

  /** From any other node: elect again. */
  record NotLeading() implements Verdict {}

  /**
   * From the leader: what it found, in a form that only the cache reads.
   *
   * @param notes what a follower can do without
   */
  record Result(byte[] bytes, Map<String, String> notes) implements Verdict {}
}
