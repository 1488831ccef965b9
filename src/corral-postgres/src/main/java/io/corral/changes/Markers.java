package io.corral.changes;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * One turn's markers in the WAL, and the barriers that wait for them. Commits come in order, so a
 * marker that has passed proves that all before it have. Any thread may call it.
 */
final class Markers {
  static final String PREFIX = "corral";

  /** Nodes ask four times a second, and give up on their older questions. */
  private static final int MOST_WAITING = 4096;

  private record Barrier(long askedAt, Promise<Void> passed) {}

  /** Nobody else knows it, so nobody else's message counts. */
  private final String id = UUID.randomUUID() + " ";

  private final Semaphore wanted = new Semaphore(0);
  private final Deque<Barrier> waiting = new ArrayDeque<>();
  private boolean closed;

  Future<Void> barrier() {
    Promise<Void> passed = Promise.promise();
    synchronized (this) {
      if (closed || waiting.size() == MOST_WAITING) {
        return Future.failedFuture("the reader has stopped, or is far behind");
      }
      waiting.add(new Barrier(System.nanoTime(), passed));
    }
    wanted.release();
    return passed.future();
  }

  /** Waits until a barrier wants a marker, or that long. Returns the time to give it. */
  long awaitNext(long nanos) throws InterruptedException {
    if (wanted.tryAcquire(nanos, NANOSECONDS)) {
      wanted.drainPermits();
    }
    return System.nanoTime();
  }

  /** In a transaction, since only a commit has the server flush it, and so decode it at once. */
  void set(JdbcLink link, long time) throws SQLException {
    link.value("SELECT pg_logical_emit_message(true, ?::text, ?::text)::text", PREFIX, id + time);
  }

  @Nullable Long timeOf(String message) {
    return message.startsWith(id) ? Long.valueOf(message.substring(id.length())) : null;
  }

  /** All that was committed before that time is invalidated. */
  void onPassed(long time) {
    take(time).forEach(Promise::complete);
  }

  void close() {
    synchronized (this) {
      closed = true;
    }
    wanted.release();
    take(System.nanoTime()).forEach(barrier -> barrier.fail("the reader has stopped"));
  }

  private synchronized List<Promise<Void>> take(long askedBy) {
    List<Promise<Void>> taken = new ArrayList<>();
    while (!waiting.isEmpty() && waiting.peek().askedAt - askedBy <= 0) {
      taken.add(waiting.remove().passed);
    }
    return taken;
  }
}
