package io.corral.impl.coherence;

/**
 * Consecutive records of the log.
 *
 * @param after the position just before the first
 */
public record Records(Stamp after, long[] scopes) implements Notice {

  /** The position of the last record. */
  public Stamp end() {
    return new Stamp(after.epoch(), after.seq() + scopes.length);
  }
}
