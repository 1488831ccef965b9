package io.corral.impl.flight;

/** The reply to a {@link Ballot}. */
public sealed interface Verdict {

  /**
   * From the arbiter: this node leads. It may be the asker, who must first wait for {@code
   * cooldown}.
   */
  record Leader(long node, long ticket, long cooldown) implements Verdict {}

  /** From the leader: still loading; fetch again. */
  record Wait() implements Verdict {}

  /** From any other node: elect again. */
  record NotLeading() implements Verdict {}

  /** From the leader: what it found, in a form that only the cache reads. */
  record Result(byte[] bytes) implements Verdict {}
}
