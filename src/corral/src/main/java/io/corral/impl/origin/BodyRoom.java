package io.corral.impl.origin;

import io.corral.impl.config.Sizes;
import io.corral.impl.memory.Incoming;
import io.corral.impl.vertx.Internals;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;

/**
 * The room for one load's body, before and after decompression. Use it on its context.
 *
 * @param onPause runs when the body begins or ceases to wait for room
 * @param usual the limit on a node whose memory is no object
 */
record BodyRoom(Context context, Incoming incoming, long usual, Runnable onPause) {
  long limit() {
    return Math.min(usual, incoming.largest());
  }

  String describeLimit() {
    return Sizes.about(limit())
        + (limit() < usual ? ", which is what the node's maxMemory allows" : "");
  }

  /** As {@link Incoming#expect}. */
  Future<Void> expect(long size) {
    return onContext(incoming.expect(size));
  }

  /** As {@link Incoming#grow}. */
  Future<Void> grow(long size) {
    return onContext(incoming.grow(size));
  }

  private Future<Void> onContext(Future<Void> made) {
    if (made.isComplete()) {
      return made;
    }
    Promise<Void> here = Internals.promise(context);
    made.onComplete(here);
    onPause.run();
    return here.future().andThen(ended -> onPause.run());
  }
}
