package io.corral.impl.bus;

import io.corral.impl.value.Weights;
import java.util.List;

/**
 * A read or a warming that one node has another do for it.
 *
 * @param version that of the cache on the asking node, or {@link #ANY_VERSION}
 */
public record Errand(Verb verb, String cache, int version, List<String> keys) {
  /** The asking node does not declare the cache. */
  public static final int ANY_VERSION = 0;

  /** What is to be done with the keys. Messages carry these names. */
  public enum Verb {
    GET,
    GET_ALL,
    WARM
  }

  /** The memory that its keys take. */
  public long bytes() {
    return keys.stream().mapToLong(Weights::ofText).sum();
  }
}
