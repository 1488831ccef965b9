package io.corral.cluster.bench.contenders;

import io.corral.testing.Wait;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.util.ArrayList;
import java.util.List;

/** An event loop for each core, on which a Vert.x client's callers run. */
final class EventLoops {
  private final List<Context> contexts = new ArrayList<>();

  /** The first is the calling thread's context, and so that of the connections that it makes. */
  EventLoops(Vertx vertx) {
    contexts.add(vertx.getOrCreateContext());
    while (contexts.size() < Runtime.getRuntime().availableProcessors()) {
      Wait.result(vertx.deployVerticle(context -> Future.succeededFuture(contexts.add(context))));
    }
  }

  Context first() {
    return contexts.get(0);
  }

  void run(int thread, Runnable caller) {
    contexts.get(thread).runOnContext(now -> caller.run());
  }
}
