package io.corral.impl.coherence;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Text;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.ArrayList;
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
  /** How long callers are kept for a new epoch that is about to open. */
  private static final long OPENING_TIMEOUT = SECONDS.toNanos(5);

  private static final int MOST_BATCHES = 250;

  private final Loop loop;
  private final Log log;
  private final LogFollower follower;
  private final Confirmations confirmations;
  private final Consumer<long[]> dropEverywhere;
  private final Deque<Append> queue = new ArrayDeque<>();
  private final Unlogged unlogged;

  /** Ends as the next retry does, for the callers that are kept until then. */
  private @Nullable Promise<Void> retried;

  /** The batch whose call is under way. */
  private @Nullable Append sending;

  Appender(
      Loop loop,
      Log log,
      LogFollower follower,
      Confirmations confirmations,
      Unlogged unlogged,
      Consumer<long[]> dropEverywhere) {
    this.unlogged = unlogged;
    this.loop = loop;
    this.log = log;
    this.follower = follower;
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
    Append batch = null;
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
    Append batch = batchWithRoom();
    sendNext();
    return batch.confirmed.future();
  }

  /** Tries again what could not be logged. */
  void retry() {
    Promise<Void> kept = retried;
    retried = null;
    if (unlogged.isDue()) {
      Future<Void> logged = unlogged.log(this::append);
      if (kept != null) {
        logged.onSuccess(kept::tryComplete).onFailure(kept::tryFail);
      }
    }
  }

  Unlogged unlogged() {
    return unlogged;
  }

  boolean isIdle() {
    return sending == null && retried == null;
  }

  void stop() {
    if (sending != null) {
      queue.addFirst(sending);
      sending = null;
    }
    failQueue(new IllegalStateException("the node stopped"));
  }

  private Append batchWithRoom() {
    Append last = queue.peekLast();
    if (last != null && last.hasRoom()) {
      return last;
    }
    if (last != null) {
      last.seal();
    }
    Append batch = new Append();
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
    Append batch = queue.remove();
    sending = batch;
    batch.seal();
    long[] scopes = batch.records();
    Route route = follower.route();
    long trustEnd = route.beforeAppend();
    log.append(follower.caller(), scopes)
        .onComplete(
            (reply, failure) -> {
              if (sending != batch) {
                return;
              }
              sending = null;
              if (failure == null && !route.trusts(reply.after().epoch(), trustEnd)) {
                queue.addFirst(batch);
                sendAgain(route.hasEnded(reply.after().epoch()) && loop.now() < trustEnd);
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

  /** The reply may be a deposed primary's, even on a new connection if it is of an ended epoch. */
  private void sendAgain(boolean inVain) {
    if (inVain) {
      failQueue(new IllegalStateException(LogFollower.DEPOSED));
    } else {
      follower.route().reconnect();
      sendNext();
    }
  }

  /** Ends every batch at once, or each would wait out a timeout of its own. */
  private void failQueue(Throwable cause) {
    List<Append> failed = List.copyOf(queue);
    queue.clear();
    boolean opensSoon = cause instanceof Log.Closed closed && closed.soonest() <= Route.TRUST;
    String reason = "Redis did not log it: " + Text.reason(cause);
    for (Append batch : failed) {
      if (batch.records().length > 0) {
        unlogged.add(batch.records(), loop.now());
        dropEverywhere.accept(batch.records());
      }
    }
    for (Append batch : failed) {
      boolean kept = opensSoon && batch.records().length > 0 && !follower.isStopped();
      (kept ? nextRetry(reason) : Future.<Void>failedFuture(reason)).onComplete(batch.confirmed);
    }
  }

  private Future<Void> nextRetry(String reason) {
    if (retried == null) {
      Promise<Void> next = Promise.promise();
      retried = next;
      Loop.Timer giveUp =
          loop.schedule(
              OPENING_TIMEOUT,
              () -> {
                if (retried == next) {
                  retried = null;
                  next.fail(reason);
                }
              });
      next.future().onComplete(ended -> giveUp.cancel());
    }
    return retried.future();
  }

  /** The scopes of one call. */
  private static final class Append {
    Set<Long> scopes = new LinkedHashSet<>();
    long @Nullable [] sealed;
    final List<OwnRecord> own = new ArrayList<>(0);
    final Promise<Void> confirmed = Promise.promise();

    /** The shared scopes, then the writes' own. */
    long[] records() {
      if (sealed != null) {
        return sealed;
      }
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

    /** It takes no more, and so can do with an eighth of the memory. */
    void seal() {
      sealed = records();
      scopes = Set.of();
    }

    boolean hasRoom() {
      return sealed == null && scopes.size() + own.size() < Log.PAGE;
    }

    void add(long scope) {
      if (!scopes.contains(Scopes.ALL)) {
        scopes.add(scope);
      }
    }
  }
}
