package io.corral.impl.event;

/** What a value is wanted for. */
public enum Purpose {
  /** A caller is waiting for it. */
  ANSWER,
  /** To replace one that is stale, or soon will be. */
  REFRESH,
  /** To be there when a caller comes. */
  WARM
}
