package io.corral.impl.load;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.config.Durations;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the loads of one cache on one node under {@code maxConcurrentLoads}, first come first
 * served unless it is overloaded. A load that times out keeps its permit, since the origin is still
 * working on it.
 */
public final class LoadLimiter {
  private static final int TIMEOUTS_UNTIL_ABANDONED = 6;

  // A queue is fast if it serves 5,000 loads a second.
  private static final int FAST_LOADS = 500;
  private static final long FAST_TIME = MILLISECONDS.toNanos(100);

  /** A running load's right to use the origin. */
  public interface Permit {
    /** Lets another load run, while this one waits for something else. */
    void giveUp();

    /** The same after this share of the timeout, unless it asks for its permit again before. */
    void giveUpAfter(double share);

    /** Runs {@code then} once the load has a permit again, ahead of those that have not begun. */
    void retake(Runnable then);

    /** The load has had to wait for something else, and its timeout starts only now. */
    void restart();

    /** Runs {@code then} once, when the load has really ended or is taken to be lost. */
    void onEnd(Runnable then);
  }

  private final Loop loop;
  private final String cache;
  private final int permits;
  private final int mostWaiting;
  private final long timeout;
  private final long patience;
  private final Runnable onAbandoned;

  /** Made once, since a flood is refused very often. */
  private final String queueFull;

  private final NavigableSet<Turn<?>> queue =
      new TreeSet<>(Comparator.comparingLong(turn -> turn.number));
  private final Set<Turn<?>> background = new LinkedHashSet<>();
  private final Set<Turn<?>> returning = new LinkedHashSet<>();
  private long turns;
  private volatile long overloadedUntil;
  private volatile long fastUntil;
  private long countedSince;
  private int counted;
  private int running;
  private boolean admitting;

  public LoadLimiter(Loop loop, String cache, CacheOptions options, Runnable onAbandoned) {
    this.loop = loop;
    this.cache = cache;
    this.permits = options.getMaxConcurrentLoads();
    this.mostWaiting = options.getMaxWaitQueueSize();
    this.timeout = options.getLoadTimeout().toNanos();
    this.patience = patience(options);
    this.onAbandoned = onAbandoned;
    this.queueFull =
        "cache %s has %d keys waiting to be loaded, which is its maxWaitQueueSize"
            .formatted(cache, mostWaiting);
  }

  /** The nanoseconds after which a loader or a writer that has not ended is taken to be lost. */
  public static long patience(CacheOptions options) {
    return Math.min(options.getLoadTimeout().toNanos(), Long.MAX_VALUE / 16)
        * TIMEOUTS_UNTIL_ABANDONED;
  }

  /**
   * Calls {@code load} once there is a permit. Waiting and loading each get the timeout.
   *
   * @param behind whether loads that come later may go first
   */
  public <T> Future<T> run(Function<Permit, Future<T>> load, boolean behind) {
    Turn<T> turn = new Turn<>(load, behind ? background : queue);
    if (hasPermit()) {
      turn.begin();
    } else if (turn.line.size() < mostWaiting) {
      turn.await();
    } else {
      turn.onTurnedAway();
      turn.result.fail(queueFull());
    }
    return turn.result.future();
  }

  /** A read has been refused, here or before it got this far. Any thread may call this one. */
  public void onTurnedAway(long now) {
    // Seldom, so that the threads of a flood do not fight over it.
    if (overloadedUntil < now + timeout / 2) {
      overloadedUntil = now + timeout;
    }
  }

  /** What to tell a caller for whom the queue has no place. Any thread may call this one. */
  public CorralException queueFull() {
    return new CorralException(ErrorCode.OVERLOADED, queueFull);
  }

  /** Whether loads have lately passed through the queue fast. Any thread may call this one. */
  public boolean isFast(long now) {
    return now < fastUntil;
  }

  public boolean hasPermit() {
    return running < permits && waiting() == 0;
  }

  public int running() {
    return running;
  }

  public int waiting() {
    return queue.size() + background.size() + returning.size();
  }

  private void admitWaiting() {
    // A load that ends at once comes back here; a long queue of those must not deepen the stack.
    if (admitting) {
      return;
    }
    admitting = true;
    while (running < permits && waiting() > 0) {
      if (returning.isEmpty()) {
        (queue.isEmpty() ? background.iterator().next() : nextInQueue()).begin();
      } else {
        returning.iterator().next().resume();
      }
    }
    admitting = false;
  }

  /**
   * A queue that turns loads away cannot serve them all. In order, each caller would wait the whole
   * timeout, and so would those who come after the overload has ended. So then the newest goes
   * first.
   */
  private Turn<?> nextInQueue() {
    long now = loop.now();
    countServed(now);
    boolean standing = now < overloadedUntil && now - queue.first().since > timeout / 100;
    return standing ? queue.last() : queue.first();
  }

  private void countServed(long now) {
    if (++counted == FAST_LOADS) {
      if (now - countedSince <= FAST_TIME) {
        fastUntil = now + 2 * FAST_TIME;
      }
      counted = 0;
      countedSince = now;
    }
  }

  private final class Turn<T> implements Permit {
    final long number = ++turns;
    final Set<Turn<?>> line;
    final Promise<T> result = Promise.promise();

    /**
     * Null once it has begun: a loader that hangs holds its permit, and must not hold its reads.
     */
    @Nullable Function<Permit, Future<T>> load;

    Loop.Timer timer = Loop.Timer.NONE;
    Loop.Timer givingUp = Loop.Timer.NONE;
    Runnable onResume = () -> {};
    Runnable onEnd = () -> {};
    long since;
    boolean holding;
    boolean ended;

    Turn(Function<Permit, Future<T>> load, Set<Turn<?>> line) {
      this.line = line;
      this.load = load;
    }

    void await() {
      since = loop.now();
      line.add(this);
      timer =
          loop.schedule(
              timeout,
              () -> {
                line.remove(this);
                onTurnedAway();
                timeOut("had all of its " + permits + " maxConcurrentLoads in use");
              });
    }

    void onTurnedAway() {
      if (line == queue) {
        LoadLimiter.this.onTurnedAway(loop.now());
      }
    }

    void begin() {
      line.remove(this);
      take();
      restart();
      Function<Permit, Future<T>> call = requireNonNull(load);
      load = null;
      call.apply(this)
          .onComplete(
              (value, failure) -> {
                release();
                if (!result.future().isComplete()) {
                  result.complete(value, failure);
                }
              });
    }

    @Override
    public void restart() {
      if (!result.future().isComplete()) {
        timer.cancel();
        timer = loop.schedule(timeout, this::overrun);
      }
    }

    @Override
    public void onEnd(Runnable then) {
      onEnd = then;
    }

    @Override
    public void giveUpAfter(double share) {
      if (!holding) {
        giveUp();
      } else if (givingUp == Loop.Timer.NONE) {
        givingUp = loop.schedule((long) (share * timeout), this::giveUp);
      }
    }

    void keep() {
      givingUp.cancel();
      givingUp = Loop.Timer.NONE;
    }

    @Override
    public void giveUp() {
      keep();
      returning.remove(this);
      if (holding) {
        holding = false;
        running--;
        admitWaiting();
      }
    }

    @Override
    public void retake(Runnable then) {
      keep();
      if (ended || holding) {
        then.run();
      } else {
        onResume = then;
        returning.add(this);
        admitWaiting();
      }
    }

    void resume() {
      returning.remove(this);
      take();
      onResume.run();
    }

    void take() {
      holding = true;
      running++;
    }

    void overrun() {
      timer =
          loop.schedule(
              patience - patience / TIMEOUTS_UNTIL_ABANDONED,
              () -> {
                onAbandoned.run();
                release();
              });
      timeOut("got no answer from its loader");
    }

    void release() {
      onEnd.run();
      onEnd = () -> {};
      ended = true;
      timer.cancel();
      if (returning.remove(this)) {
        onResume.run();
      }
      giveUp();
    }

    void timeOut(String what) {
      String message =
          "cache %s %s for %s, its loadTimeout".formatted(cache, what, Durations.format(timeout));
      result.fail(new CorralException(ErrorCode.LOAD_TIMEOUT, message));
    }
  }
}
