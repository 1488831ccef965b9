package io.corral.impl.metrics;

import io.corral.impl.value.Answer;

/** How a read ended. */
public enum Outcome {
  LOCAL,
  REDIS,
  PEER,
  ORIGIN,
  /** It waited for a load, which failed or was slow, and then got a stale local copy. */
  FALLBACK,
  FAILED;

  static Outcome of(Answer answer) {
    return switch (answer.source()) {
      case LOCAL -> answer.fallback() ? FALLBACK : LOCAL;
      case REDIS -> REDIS;
      case PEER -> PEER;
      case ORIGIN -> ORIGIN;
    };
  }

  /** Whether one of the two tiers answered. */
  boolean isHit() {
    return this == LOCAL || this == REDIS;
  }
}
