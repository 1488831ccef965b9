package io.corral.impl.cache;

import io.corral.Source;

/** How a flight can end, short of failing. */
sealed interface Found {

  /** A value from Redis or from the leader. Rule 4 decides which reads it may answer. */
  record Fetched(Stored stored, Source source) implements Found {}

  /**
   * A value that this node loaded.
   *
   * @param arrivals how many reads had arrived when the loader was called
   * @param noStore whether it is only for the read whose load it was
   */
  record Own(Stored stored, long arrivals, boolean noStore) implements Found {}

  /** The leader's result was for its own caller only. */
  record Withheld() implements Found {}

  /** The leader's reply was not understood, as from a release with another entry format. */
  record Nothing() implements Found {}
}
