package io.corral.impl.coherence;

import java.util.List;
import java.util.Set;

/**
 * The members that a node was told to look for, as of its last look. Riders and a node that finds
 * Redis empty must each have the word of so many of them that the two groups meet. Addresses are
 * hashed.
 *
 * @param own this node's address, listed or not
 * @param needed how many of the addresses a node that finds Redis empty must hear from
 * @param vacant addresses of this machine where nobody listens
 * @param alone whether the node was told of no other, as a job that runs now and then is
 */
public record Witnesses(
    long own, List<Long> addresses, int needed, Set<Long> vacant, boolean alone) {

  /** Those of a node with no cluster, or one whose members Corral cannot list. Nobody is at -1. */
  public static final Witnesses NONE = new Witnesses(0, List.of(-1L), 1, Set.of(), true);

  /** Whether it stands for a name that has no address, which its sign tells. */
  static boolean isUnknown(long address) {
    return address < 0;
  }
}
