package io.corral.impl.coherence;

import java.util.List;
import java.util.function.Predicate;

/**
 * How some nodes of the namespace are set up. It tells how long such a node waits when it finds
 * Redis empty, and so what the others may hold without its knowing.
 *
 * @param until when it is forgotten, by Redis's clock
 * @param lease 0 for the lasting trace of a node that was alone, of which only the witnesses count
 * @param needed how many of the witnesses cut its wait for the ride short, or 0 if none do
 * @param witnesses their addresses
 */
public record Setup(long id, long until, long lease, long ride, int needed, List<Long> witnesses) {

  boolean isTrace() {
    return lease == 0;
  }

  /** Whether these witnesses end its wait. */
  boolean isAnsweredBy(Predicate<Long> present) {
    int count = 0;
    for (Long witness : witnesses) {
      count += present.test(witness) ? 1 : 0;
    }
    return needed > 0 && count >= needed;
  }
}
