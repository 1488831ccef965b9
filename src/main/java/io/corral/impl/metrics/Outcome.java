package io.corral.impl.metrics;

import io.corral.Source;

/** How a read ended. */
public enum Outcome {
  LOCAL,
  REDIS,
  PEER,
  ORIGIN,
  FAILED;

  static Outcome of(Source source) {
    return switch (source) {
      case LOCAL -> LOCAL;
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
