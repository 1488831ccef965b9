package io.corral.impl.changes;

import io.vertx.core.Future;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * A stream as this node is set up to read it. It may be reading, or waiting for its turn.
 *
 * @param scopes those of the values that depend on it
 * @param parts a hash of each thing that it follows
 * @param barrier succeeds once all that was committed before the call is invalidated, and fails if
 *     this node is not the reader. It completes on the loop.
 */
public record OwnStream(
    String name, long maxLag, long[] scopes, long[] parts, Supplier<Future<Void>> barrier) {

  /** During a rollout, the reader may still follow less than another node needs. */
  static boolean covers(long[] followed, long[] needed) {
    return Arrays.stream(needed)
        .allMatch(part -> Arrays.stream(followed).anyMatch(other -> other == part));
  }
}
