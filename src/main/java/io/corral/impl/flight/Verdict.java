package io.corral.impl.flight;

import io.corral.ErrorCode;

/** The reply to a {@link Ballot}. */
public sealed interface Verdict {

  /** From the arbiter: this node leads. It may be the asker. */
  record Leader(long node, long ticket) implements Verdict {}

  /** From the leader: still loading; fetch again. */
  record Wait() implements Verdict {}

  /** From any other node: elect again. */
  record NotLeading() implements Verdict {}

  /** From the leader: what it found, in a form that only the cache reads. */
  record Result(byte[] bytes) implements Verdict {}

  /** From the leader: its load failed. */
  record Failed(ErrorCode code, String message) implements Verdict {}
}
