package io.corral.impl.tier;

import static io.vertx.core.Future.failedFuture;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.time.Loop;
import io.corral.impl.value.CacheKey;
import io.vertx.core.Completable;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The entries in Redis, for callers that have somewhere else to go. A call that has waited too long
 * fails with {@link Slow}. So does each new call to that server, at once, until the overdue ones
 * have ended. Thus no queue grows behind a slow link, and the link is tried again when it is clear.
 *
 * <p>Time is counted in ticks of the loop, so a pause of this process counts as one tick. The time
 * that a healthy Redis would need for what it has delivered is not counted, so a burst is no fault.
 */
public final class TimelyStore {
  /** Enough for a value of the default {@code maxValueSize} at 100 Mbit/s. */
  public static final long PATIENCE = MILLISECONDS.toNanos(750);

  /** However briskly Redis answers the calls ahead. It allows for a burst of 100,000. */
  private static final long LONGEST_WAIT = SECONDS.toNanos(10);

  private static final long TICK = MILLISECONDS.toNanos(50);

  // A healthy Redis delivers at least 10,000 entries or 50 MB a second.
  private static final long CREDIT_A_CALL = MICROSECONDS.toNanos(100);
  private static final long CREDIT_A_BYTE = 20;

  /** The answers of a distant Redis come in waves, with idle ticks between them. */
  private static final long MOST_CREDIT = MILLISECONDS.toNanos(200);

  private final Loop loop;
  private final EntryStore store;
  private final Map<Object, ServerCalls> lines = new HashMap<>();
  private final Set<CacheKey> insisted = new HashSet<>();
  private int overdueCalls;

  public TimelyStore(Loop loop, EntryStore store) {
    this.loop = loop;
    this.store = store;
  }

  public Future<@Nullable ByteBuffer> get(CacheKey key) {
    if (!insisted.isEmpty() && insisted.contains(key)) {
      return store.get(key);
    }
    return isSlow(key) ? failedFuture(new Slow()) : watch(key, store.get(key), 0);
  }

  Future<Void> set(CacheKey key, byte[] entry, long lifetime) {
    return isSlow(key)
        ? failedFuture(new Slow())
        : watch(key, store.set(key, entry, lifetime), entry.length);
  }

  public Future<Void> unlink(List<CacheKey> keys) {
    return store.unlink(keys);
  }

  /** Whether calls for the key are being refused, because earlier ones are overdue. */
  public boolean isSlow(CacheKey key) {
    ServerCalls line = overdueCalls == 0 ? null : lines.get(store.serverOf(key));
    return line != null && line.overdue > 0;
  }

  /** Until the work has ended, reads of the key wait for as long as Redis takes. */
  public <T> Future<T> insistOn(CacheKey key, Supplier<Future<T>> work) {
    insisted.add(key);
    return work.get().andThen(ended -> insisted.remove(key));
  }

  private <T extends @Nullable Object> Future<T> watch(
      CacheKey key, Future<T> answer, int bytesSent) {
    if (answer.isComplete()) {
      return answer;
    }
    Object server = store.serverOf(key);
    ServerCalls line = lines.get(server);
    if (line == null) {
      line = new ServerCalls(server);
      lines.put(server, line);
      loop.schedule(TICK, line::tick);
    }
    TimedCall<T> call = new TimedCall<>(line, bytesSent);
    line.waiting.add(call);
    answer.onComplete(call);
    return call.caller.future();
  }

  /** The calls to one server, which all share one timer. */
  private final class ServerCalls {
    final Object server;
    final Deque<TimedCall<?>> waiting = new ArrayDeque<>();
    int overdue;
    long elapsed;

    /** The part of {@link #elapsed} that no answers account for. */
    long wasted;

    long credit;

    ServerCalls(Object server) {
      this.server = server;
    }

    void tick() {
      dropEnded();
      if (waiting.isEmpty() && overdue == 0) {
        lines.remove(server);
        return;
      }
      loop.schedule(TICK, this::tick);
      elapsed += TICK;
      wasted += Math.max(0, TICK - credit);
      credit = Math.min(MOST_CREDIT, Math.max(0, credit - TICK));
      while (!waiting.isEmpty() && waiting.element().isDue()) {
        waiting.remove().giveUp();
        dropEnded();
      }
    }

    void dropEnded() {
      while (!waiting.isEmpty() && waiting.element().caller.future().isComplete()) {
        waiting.remove();
      }
    }
  }

  private final class TimedCall<T extends @Nullable Object> implements Completable<T> {
    final Promise<T> caller = Promise.promise();
    final ServerCalls line;
    final int bytesSent;
    final long elapsedBefore;
    final long wastedBefore;

    TimedCall(ServerCalls line, int bytesSent) {
      this.line = line;
      this.bytesSent = bytesSent;
      this.elapsedBefore = line.elapsed;
      this.wastedBefore = line.wasted;
    }

    boolean isDue() {
      return line.wasted - wastedBefore > PATIENCE || line.elapsed - elapsedBefore > LONGEST_WAIT;
    }

    void giveUp() {
      line.overdue++;
      overdueCalls++;
      caller.fail(new Slow());
    }

    @Override
    public void complete(@Nullable T result, @Nullable Throwable failure) {
      if (caller.future().isComplete()) {
        line.overdue--;
        overdueCalls--;
        return;
      }
      long bytes = result instanceof ByteBuffer entry ? entry.remaining() : bytesSent;
      line.credit += CREDIT_A_CALL + bytes * CREDIT_A_BYTE;
      caller.complete(result, failure);
      line.dropEnded();
    }
  }

  /** The failure of a call that was overdue, or would have queued behind one. */
  static final class Slow extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Slow() {
      super("Redis is slow to deliver entries", null, false, false);
    }
  }
}
