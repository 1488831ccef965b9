package io.corral.cluster.bench.harness;

import java.io.IOException;

/** One command of {@code scripts/bench}. */
public interface Measurement {
  /** Prints its figures, and says whether its goals are met. A wrong answer makes it throw. */
  boolean run(Run run) throws IOException;

  /** Throws {@link IllegalArgumentException}, before anything starts, if it cannot run so. */
  default void check(Arguments arguments) {
    if (!arguments.names().isEmpty()) {
      throw Arguments.unknown(arguments.names().get(0));
    }
  }
}
