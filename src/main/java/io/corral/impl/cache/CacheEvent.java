package io.corral.impl.cache;

import io.corral.Source;

/** What is counted for each cache. */
public enum CacheEvent {
  GET_LOCAL,
  GET_REDIS,
  GET_PEER,
  GET_ORIGIN,
  LOAD_FOUND,
  LOAD_ABSENT,
  LOAD_FAILED,
  LOAD_TIMED_OUT,
  /** A loader lost its permit without having ended. */
  LOAD_ABANDONED,
  /** A get waited for a load that another get started. */
  PREVENTED_STAMPEDE,
  VALUE_TOO_LARGE,
  TOO_MANY_TAGS,
  /** Redis held bytes that are no entry. */
  CORRUPT_ENTRY,
  /** The codec refused a stored value. */
  UNDECODABLE_VALUE;

  public static CacheEvent getFrom(Source source) {
    return switch (source) {
      case LOCAL -> GET_LOCAL;
      case REDIS -> GET_REDIS;
      case PEER -> GET_PEER;
      case ORIGIN -> GET_ORIGIN;
    };
  }
}
