package io.corral.cluster.programs;

import static io.vertx.core.Future.succeededFuture;

import io.corral.cluster.history.Event;
import io.corral.cluster.history.Journal;
import io.vertx.core.Future;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Calls that are under way. One that fails goes into the history. Use it on one context. */
final class Calls {
  private static final int MOST = 64;

  private final String node;
  private final Journal journal;
  private final Set<Future<?>> running = new HashSet<>();

  Calls(String node, Journal journal) {
    this.node = node;
    this.journal = journal;
  }

  boolean hasRoom() {
    return running.size() < MOST;
  }

  void track(Future<?> call) {
    long began = System.nanoTime();
    Future<?> noted =
        call.transform(
            result -> {
              if (result.failed()) {
                journal.add(new Event.Failure(node, began, result.cause().toString()));
              }
              return succeededFuture();
            });
    running.add(noted);
    noted.onComplete(ended -> running.remove(noted));
  }

  Future<?> ended() {
    return Future.join(List.copyOf(running));
  }
}
