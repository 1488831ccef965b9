package io.corral.sim;

import io.corral.impl.write.Change;
import io.corral.impl.write.Place;
import io.corral.impl.write.WriteQueue;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * One node's way to the write-behind queue. The queue keeps its data whatever becomes of Redis, as
 * one with {@code appendfsync always} does through a crash.
 */
final class SimQueue implements WriteQueue {
  private final SimLink link;
  private final SimWrites writes;
  private final WriteQueue queue;

  SimQueue(SimLink link, SimWrites writes) {
    this.link = link;
    this.writes = writes;
    this.queue = writes.queue();
  }

  @Override
  public Future<Look> find(String key) {
    return link.read(() -> queue.find(key));
  }

  @Override
  public Future<Added> add(List<Change> changes, int maxBacklog, long maxBacklogSize) {
    return link.write(
        () ->
            queue
                .add(changes, maxBacklog, maxBacklogSize)
                .onSuccess(
                    added ->
                        IntStream.range(0, changes.size())
                            .filter(i -> added.places().get(i) != null)
                            .forEach(i -> writes.onQueued(changes.get(i)))));
  }

  @Override
  public Future<Void> markAnnounced(List<Change> changes) {
    return link.write(() -> queue.markAnnounced(changes));
  }

  @Override
  public Future<Taken> take(Claim claim) {
    return link.write(() -> queue.take(claim));
  }

  @Override
  public Future<Void> settle(List<Change> written, Map<Change, String> rejected) {
    return link.write(() -> queue.settle(written, rejected));
  }

  @Override
  public Future<List<Letter>> letters(Place after) {
    return link.write(() -> queue.letters(after));
  }

  @Override
  public Future<Integer> retry(List<String> keys, int version) {
    return link.write(() -> queue.retry(keys, version));
  }

  @Override
  public Future<Integer> discard(List<String> keys) {
    return link.write(() -> queue.discard(keys));
  }
}
