package io.corral.impl.coherence;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Limits;
import io.corral.impl.config.Text;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gets invalidations into the log, one call at a time. Those that arrive meanwhile share the next.
 * What could not be logged is kept, and tried again (rule 8).
 */
final class Appender {
  /** If this node and a primary paused together, the call may have run long after a failover. */
  private static final long TOO_LATE = SECONDS.toNanos(2);

  private static final int MOST_BATCHES = 250;
  private static final int MOST_UNLOGGED = 2 * Limits.INVALIDATION_ITEMS;

  private final Loop loop;
  private final Log log;
  private final Confirmations confirmations;
  private final Consumer<long[]> dropEverywhere;
  private final Deque<Batch> queue = new ArrayDeque<>();
  private final Set<Long> unlogged = new LinkedHashSet<>();

  /** The batch whose call is under way. */
  private @Nullable Batch sending;

  Appender(Loop loop, Log log, Confirmations confirmations, Consumer<long[]> dropEverywhere) {
    this.loop = loop;
    this.log = log;
    this.confirmations = confirmations;
    this.dropEverywhere = dropEverywhere;
  }

  /** Succeeds once every scope is logged and confirmed. */
  Future<Void> append(long[] scopes) {
    return append(scopes, null);
  }

  Future<Void> append(long[] scopes, @Nullable OwnRecord own) {
    if (scopes.length == 0 && own == null) {
      return succeededFuture();
    }
    List<Future<Void>> batches = new ArrayList<>(1);
    Batch batch = null;
    for (long scope : scopes) {
      if (batch == null || !batch.hasRoom()) {
        batch = batchWithRoom();
        batches.add(batch.confirmed.future());
      }
      batch.add(scope);
    }
    if (own != null) {
      batch = batchWithRoom();
      batch.own.add(own);
      batches.add(batch.confirmed.future());
    }
    sendNext();
    return batches.size() == 1 ? batches.get(0) : Future.all(batches).mapEmpty();
  }

  /** Confirms whatever the log holds by the next call, and adds nothing to it. */
  Future<Void> barrier() {
    Batch batch = batchWithRoom();
    sendNext();
    return batch.confirmed.future();
  }

  /** Tries again what could not be logged. Its callers have been answered already. */
  void retry() {
    if (!unlogged.isEmpty()) {
      long[] scopes = toArray(unlogged);
      unlogged.clear();
      append(scopes);
    }
  }

  /** How many scopes wait for Redis to come back. */
  int unlogged() {
    return unlogged.size();
  }

  boolean isIdle() {
    return sending == null;
  }

  void stop() {
    if (sending != null) {
      queue.addFirst(sending);
      sending = null;
    }
    failQueue(new IllegalStateException("the node stopped"));
  }

  private Batch batchWithRoom() {
    Batch last = queue.peekLast();
    if (last != null && last.hasRoom()) {
      return last;
    }
    Batch batch = new Batch();
    if (queue.size() >= MOST_BATCHES) {
      batch.add(Scopes.ALL);
      queue.forEach(covered -> batch.confirmed.future().onComplete(covered.confirmed));
      queue.clear();
    }
    queue.add(batch);
    return batch;
  }

  private void sendNext() {
    if (sending != null || queue.isEmpty()) {
      return;
    }
    Batch batch = queue.remove();
    sending = batch;
    long[] scopes = batch.records();
    long sentAt = loop.now();
    log.append(scopes)
        .onComplete(
            (reply, failure) -> {
              if (sending != batch) {
                return;
              }
              sending = null;
              if (failure == null && loop.now() - sentAt > TOO_LATE) {
                queue.addFirst(batch);
                sendNext();
              } else if (failure == null) {
                confirmations
                    .confirm(scopes, reply, batch.own)
                    .compose(this::append)
                    .onComplete(batch.confirmed);
                sendNext();
              } else {
                queue.addFirst(batch);
                failQueue(failure);
              }
            });
  }

  /** Fails every batch at once, or each would wait out a timeout of its own. */
  private void failQueue(Throwable cause) {
    List<Batch> failed = List.copyOf(queue);
    queue.clear();
    for (Batch batch : failed) {
      if (!unlogged.contains(Scopes.ALL)) {
        Arrays.stream(batch.records()).forEach(unlogged::add);
      }
      if (batch.records().length > 0) {
        dropEverywhere.accept(batch.records());
      }
    }
    if (unlogged.size() > MOST_UNLOGGED) {
      unlogged.clear();
      unlogged.add(Scopes.ALL);
    }
    failed.forEach(batch -> batch.confirmed.fail("Redis did not log it: " + Text.reason(cause)));
  }

  private static long[] toArray(Set<Long> scopes) {
    return scopes.stream().mapToLong(Long::longValue).toArray();
  }

  /** The scopes of one call. */
  private static final class Batch {
    final Set<Long> scopes = new LinkedHashSet<>();
    final List<OwnRecord> own = new ArrayList<>(0);
    final Promise<Void> confirmed = Promise.promise();

    /** The shared scopes, then the writes' own. */
    long[] records() {
      long[] records = new long[scopes.size() + own.size()];
      int at = 0;
      for (long scope : scopes) {
        records[at++] = scope;
      }
      for (OwnRecord record : own) {
        records[at++] = record.scope();
      }
      return records;
    }

    boolean hasRoom() {
      return scopes.size() + own.size() < Log.PAGE;
    }

    void add(long scope) {
      if (!scopes.contains(Scopes.ALL)) {
        scopes.add(scope);
      }
    }
  }
}
