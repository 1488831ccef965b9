package io.corral.impl.memory;

import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.config.Sizes;
import io.corral.impl.config.Use;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes room for a cache's values before they arrive, by the sizes of those before them. Whoever
 * finds no room waits in line. Call it on the loop, unless a method says otherwise.
 *
 * <p>A load or a look at Redis waits until there is room for a value as large as the cache's
 * latest, but at least four loads begin each second. A URL's answer is paused until it fits. If
 * another loader returns more than there is room for, the value is dropped, and its key is loaded
 * once more, in turn.
 */
public final class Intake {
  /** Any thread may give room back, and none should pay for telling the loop. */
  private static final long POLL = MILLISECONDS.toNanos(2);

  /**
   * A reservation is a guess, and neither a slow loader nor one large value may stop a cache's
   * other loads with it. So one that nothing has come for lapses after this time, and a line that
   * has not moved for as long lets its first go ahead without one.
   */
  private static final long STANDSTILL = MILLISECONDS.toNanos(250);

  private static final int SMALL_JOB = 100;

  private record InLine(Charge charge, LongSupplier bytes, long since, Promise<Void> turn) {}

  private final Loop loop;
  private final Budget budget;
  private final Account account;
  private final ValueSizes sizes;
  private final int copies;
  private final long patience;

  /**
   * Values that have begun to arrive, or did before. They go before those whose size is a guess.
   */
  private final Deque<InLine> arriving = new ArrayDeque<>(0);

  private final Deque<InLine> wanted = new ArrayDeque<>(0);
  private long movedAt;
  private boolean polling;

  /**
   * Makes it, on any thread.
   *
   * @param copies how many times over a value is in memory on its way
   */
  public Intake(
      Loop loop, Budget budget, String cache, ValueSizes sizes, int copies, long patience) {
    this.loop = loop.realTime();
    this.budget = budget;
    this.account = budget.account(Use.VALUES, cache);
    this.sizes = sizes;
    this.copies = copies;
    this.patience = patience;
  }

  /** Succeeds once there is room for so many values of the expected size, up to a slice of them. */
  public Future<Incoming> reserve(int values) {
    Incoming incoming = new Incoming(this, values);
    return reserveFor(incoming).onFailure(refusal -> incoming.charge().release());
  }

  /**
   * The same for values that have come once already, and found no room. Their size is no guess, so
   * they wait until there is room for sure, and keep it however long they take.
   *
   * @param seen how many bytes of them had come
   */
  public Future<Incoming> reserveForSure(int values, long seen) {
    Incoming incoming = new Incoming(this, values);
    return enter(
            arriving, incoming.charge(), () -> Math.max(toReserve(values), capped(costOf(seen))))
        .onFailure(refusal -> incoming.charge().release())
        .map(turn -> incoming.onReserved());
  }

  /** Room for one value of about this size, or null unless there is some that nobody waits for. */
  public @Nullable Incoming tryReserve(long size) {
    Incoming incoming = new Incoming(this, 1);
    if (!polling && incoming.charge().tryResize(Math.max(toReserve(1), costOf(size)))) {
      return lapsing(incoming);
    }
    incoming.charge().release();
    return null;
  }

  Future<Incoming> reserveFor(Incoming incoming) {
    Charge charge = incoming.charge();
    // A loader may have returned without waiting for its nested reads.
    LongSupplier bytes = () -> Math.max(charge.bytes(), toReserve(incoming.values()));
    if (!polling && charge.tryResize(bytes.getAsLong())) {
      return succeededFuture(lapsing(incoming));
    }
    return enter(wanted, charge, bytes).map(turn -> lapsing(incoming.onReserved()));
  }

  private Incoming lapsing(Incoming incoming) {
    if (incoming.charge().bytes() > account.most() / 256) {
      loop.schedule(STANDSTILL, incoming::lapse);
    }
    return incoming;
  }

  /** For a value that comes whether or not there is room. */
  public Incoming unreserved() {
    return new Incoming(this, 1);
  }

  /** How many values one step of a large job should take, if each brings more bytes with it. */
  public int valuesASlice(long overhead) {
    long count = budget.forASlice() / Math.max(1, overhead + costOf(sizes.expected()));
    return (int) Math.max(1, Math.min(Integer.MAX_VALUE, count));
  }

  /**
   * The same for the next step of a job of so many values. While no size is known, a large job
   * begins with as few as would fit if each had the largest, since a batch loader makes them all at
   * once.
   */
  public int valuesANextSlice(int job, long overhead) {
    boolean wary = !sizes.isKnown() && job > Math.max(SMALL_JOB, budget.limit() / Sizes.MB);
    long few = Math.max(1, budget.forWork() / sizes.largestStored());
    return (int) Math.min(valuesASlice(overhead), wary ? few : job);
  }

  /** The size of the largest value that can pass. Any thread may ask. */
  public long largest() {
    return capped(Long.MAX_VALUE) / copies;
  }

  /** Throws if a value of this size could never pass. */
  public void requireFit(long size) {
    if (costOf(size) > account.most()) {
      throw account.refuse(costOf(size));
    }
  }

  long costOf(long size) {
    return copies * size;
  }

  ValueSizes sizes() {
    return sizes;
  }

  Account account() {
    return account;
  }

  /** Whether its values hold too little for any of them to be in another's way. */
  boolean isQuiet() {
    return account.held() <= budget.forASlice();
  }

  /** Waits for room for a value that has begun to arrive. Any thread may call it. */
  Future<Void> awaitRoom(Charge charge, long size, Runnable beforeAndAfter) {
    Promise<Void> turn = Promise.promise();
    Runnable await =
        () -> {
          beforeAndAfter.run();
          enter(arriving, charge, () -> capped(costOf(size)))
              .onSuccess(now -> beforeAndAfter.run())
              .onComplete(turn);
        };
    if (!loop.execute(await)) {
      turn.fail(account.refuse(0));
    }
    return turn.future();
  }

  private long toReserve(int values) {
    return capped(costOf(Math.min(values, valuesASlice(0)) * sizes.expected()));
  }

  /** The reads that wait for it hold some room too, so it can never have all. */
  private long capped(long bytes) {
    return Math.min(bytes, account.most() - account.most() / 16);
  }

  private Future<Void> enter(Deque<InLine> line, Charge charge, LongSupplier bytes) {
    InLine waiter = new InLine(charge, bytes, loop.now(), Promise.promise());
    line.add(waiter);
    if (!polling) {
      polling = true;
      movedAt = loop.now();
      poll();
    }
    return waiter.turn.future();
  }

  private void poll() {
    while (!arriving.isEmpty() || !wanted.isEmpty()) {
      if (!moveUp() && !expire(arriving) && !expire(wanted)) {
        loop.schedule(POLL, this::poll);
        return;
      }
    }
    polling = false;
  }

  private boolean moveUp() {
    Deque<InLine> line = arriving.isEmpty() ? wanted : arriving;
    InLine first = line.element();
    long bytes = first.bytes.getAsLong();
    if (first.charge.tryResize(bytes) || first.charge.isReleased()) {
      return letGo(line);
    }
    if (loop.now() - movedAt < STANDSTILL) {
      return false;
    }
    // One that needs its room for sure waits for as long as any may come free.
    if (line == wanted
        || account.held() > arriving.stream().mapToLong(waiter -> waiter.charge.bytes()).sum()) {
      return !wanted.isEmpty() && letGo(wanted);
    }
    // With no more than it has, a growing value would be back in line after its next piece.
    while (bytes > first.charge.bytes() && !first.charge.tryResize(bytes)) {
      bytes -= bytes / 16 + 1;
    }
    return letGo(arriving);
  }

  private boolean letGo(Deque<InLine> line) {
    movedAt = loop.now();
    line.remove().turn.complete();
    return true;
  }

  private boolean expire(Deque<InLine> line) {
    if (line.isEmpty() || loop.now() - line.element().since < patience) {
      return false;
    }
    line.remove().turn.fail(account.refuse(0));
    return true;
  }
}
