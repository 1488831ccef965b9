package io.corral.impl.write;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.WriterOptions;
import io.corral.impl.coherence.Log;
import io.corral.impl.config.Sizes;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Gets writes into the queue in the order of their arrival, one call at a time. Those that arrive
 * meanwhile share the next, and so its wait for the disk and the replicas.
 */
final class Enqueuer {
  /**
   * A write that is in the queue.
   *
   * @param replicated whether Redis's replicas have it
   */
  record Queued(Change change, boolean replicated) {}

  private record Waiting(Change change, Promise<Queued> result) {}

  private final Writing writing;
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private final List<Change> announced = new ArrayList<>();
  private boolean sending;

  Enqueuer(Writing writing) {
    this.writing = writing;
  }

  Future<Queued> add(Change change) {
    Waiting write = new Waiting(change, Promise.promise());
    waiting.add(write);
    sendNext();
    return write.result.future();
  }

  /** Fails if Redis is known not to keep the queue safe. */
  Future<Void> check() {
    return add(List.of())
        .transform(
            added ->
                added.cause() instanceof Log.Refusal refusal
                    ? failedFuture(refusal)
                    : succeededFuture());
  }

  /** Spares the drainer an invalidation of its own. Nothing relies on it. */
  void markAnnounced(Change change) {
    if (announced.isEmpty()) {
      writing.loop().execute(this::sendMarks);
    }
    announced.add(change);
    if (announced.size() == WriteQueue.WRITES_A_CALL) {
      sendMarks();
    }
  }

  private void sendMarks() {
    if (!announced.isEmpty()) {
      writing.queue().markAnnounced(List.copyOf(announced));
      announced.clear();
    }
  }

  private void sendNext() {
    if (sending || waiting.isEmpty()) {
      return;
    }
    sending = true;
    List<Waiting> batch = new ArrayList<>();
    int bytes = 0;
    while (!waiting.isEmpty()
        && batch.size() < WriteQueue.WRITES_A_CALL
        && bytes < WriteQueue.BYTES_A_CALL) {
      bytes += waiting.element().change.size();
      batch.add(waiting.remove());
    }
    add(batch.stream().map(Waiting::change).toList())
        .onComplete(
            (added, failure) -> {
              if (failure == null) {
                answer(batch, added);
              } else {
                // All at once, or each batch would wait out a timeout of its own.
                batch.addAll(waiting);
                waiting.clear();
                batch.forEach(write -> write.result.fail(failure));
              }
              sending = false;
              sendNext();
            });
  }

  private Future<WriteQueue.Added> add(List<Change> changes) {
    WriterOptions options = writing.writer();
    return writing.queue().add(changes, options.getMaxBacklog(), options.getMaxBacklogSize());
  }

  private void answer(List<Waiting> batch, WriteQueue.Added added) {
    for (int i = 0; i < batch.size(); i++) {
      Waiting write = batch.get(i);
      Place place = added.places().get(i);
      if (place == null) {
        write.result.fail(full());
      } else {
        write.result.complete(new Queued(write.change.at(place), added.replicated()));
      }
    }
  }

  private CorralException full() {
    WriterOptions options = writing.writer();
    return new CorralException(
        ErrorCode.OVERLOADED,
        String.format(
            "the queued writes and dead letters of cache %s are at its maxBacklog of %d, or its maxBacklogSize of %s; without Redis, the node's maxMemory limits them too",
            writing.cache(), options.getMaxBacklog(), Sizes.format(options.getMaxBacklogSize())));
  }
}
