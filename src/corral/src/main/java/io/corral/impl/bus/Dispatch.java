package io.corral.impl.bus;

/**
 * What a node that forwards an errand says to the one that runs it. A node of an earlier release
 * refuses the survey, and so never gets the others.
 */
sealed interface Dispatch {
  /** What can you do for this cache? */
  record Survey(String cache, int version) implements Dispatch {}

  /**
   * Run this errand, which has this number from now on.
   *
   * @param needsLoader false once no node has turned out to have one
   */
  record Begin(long number, boolean needsLoader, Errand errand) implements Dispatch {}

  /** Has it ended? */
  record Poll(long number) implements Dispatch {}

  /** There is room here for its body; send the piece that starts at this byte. */
  record Pull(long number, int from) implements Dispatch {}

  /** The rest is not wanted. */
  record Abandon(long number) implements Dispatch {}
}
