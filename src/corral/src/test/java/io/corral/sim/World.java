package io.corral.sim;

import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.impl.future.FutureBase;
import io.vertx.core.internal.VertxInternal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Simulated time and chance. One seed decides everything that happens in it. */
public final class World {
  private static final boolean VERTX_5_0 = VertxInternal.version().startsWith("5.0.");

  private static final class Event implements Loop.Timer {
    final long at;
    final long order;
    Runnable task;

    Event(long at, long order, Runnable task) {
      this.at = at;
      this.order = order;
      this.task = task;
    }

    @Override
    public void cancel() {
      task = null;
    }
  }

  private record Line(long at, String format, Object[] arguments) {}

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(
          (a, b) -> a.at != b.at ? Long.compare(a.at, b.at) : Long.compare(a.order, b.order));
  private final List<Line> history = new ArrayList<>();
  private final SplittableRandom random;
  private long now;
  private long scheduled;
  private Throwable failure;

  public World(long seed) {
    random = new SplittableRandom(seed);
  }

  public static long millis(double millis) {
    return (long) (millis * 1e6);
  }

  public static long seconds(double seconds) {
    return (long) (seconds * 1e9);
  }

  public long now() {
    return now;
  }

  public RandomGenerator random() {
    return random;
  }

  public boolean chance(double odds) {
    return odds > 0 && random.nextDouble() < odds;
  }

  /** A time between the two, as likely near a tenth of {@code most} as near {@code most}. */
  public long spread(long least, long most) {
    return (long) (least * Math.pow((double) most / least, random.nextDouble()));
  }

  public <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  public Loop.Timer after(long delay, Runnable task) {
    Event event = new Event(now + Math.max(0, delay), scheduled++, task);
    events.add(event);
    return event;
  }

  /** Runs a task at random moments until {@code end}, on average {@code gap} apart. */
  void repeat(long gap, long end, Runnable task) {
    long delay = (long) (gap * random.nextExponential());
    if (now + delay < end) {
      after(
          delay,
          () -> {
            task.run();
            repeat(gap, end, task);
          });
    }
  }

  /** Lets so much time pass. Throws what any check or handler threw meanwhile. */
  public void run(long duration) {
    long end = now + duration;
    hearOfThrowingHandlers(this::fail);
    try {
      while (failure == null && !events.isEmpty() && events.peek().at <= end) {
        Event event = events.remove();
        now = event.at;
        if (event.task != null) {
          event.task.run();
        }
      }
    } finally {
      hearOfThrowingHandlers(null);
    }
    if (failure != null) {
      throw failure instanceof AssertionError broken ? broken : new AssertionError(failure);
    }
    now = end;
  }

  /**
   * A future that has no context swallows what its handlers throw. In Vert.x 5.0 it throws that on.
   */
  private static void hearOfThrowingHandlers(Handler<Throwable> listener) {
    if (!VERTX_5_0) {
      FutureBase.exceptionHandler(Thread.currentThread(), listener);
    }
  }

  /** Lets time pass until the future has completed, and returns it. */
  public <T> Future<T> await(Future<T> future) {
    long deadline = now + seconds(600);
    while (!future.isComplete()) {
      if (events.isEmpty() || now > deadline) {
        throw new AssertionError("the future never completed");
      }
      run(events.peek().at - now);
    }
    return future;
  }

  /** Ends the run: a promise has been broken. */
  public void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
  }

  /** Adds a line to the history. It is formatted only if somebody reads it. */
  @SuppressWarnings("AnnotateFormatMethod")
  public void note(String format, Object... arguments) {
    history.add(new Line(now, format, arguments));
  }

  public List<String> history() {
    return history.stream()
        .map(
            line ->
                String.format(Locale.ROOT, "%9.4fs  ", line.at / 1e9)
                    + line.format.formatted(line.arguments))
        .toList();
  }
}
