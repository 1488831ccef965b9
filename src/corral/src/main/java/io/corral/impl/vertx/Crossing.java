package io.corral.impl.vertx;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.FastThreadLocal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * Gives tasks to another event loop, and wakes it once for many of them. Waking a thread takes
 * longer than a read's own work does, and a thread that is woken for each read also writes to its
 * sockets for each.
 *
 * <p>A task is queued at once, so its order is that of any other. If the giver is an event loop
 * too, the waking waits for the end of its turn, or for a batch to be full.
 */
public final class Crossing {
  /** Well below a pool of callers, so that both threads have work at once. */
  private static final int BATCH = 16;

  private static final FastThreadLocal<@Nullable Crossing> OF_THIS_TURN = new FastThreadLocal<>();

  private final List<EventLoop> owed = new ArrayList<>(2);
  private int tasks;

  private Crossing() {}

  /** Throws a {@link RejectedExecutionException} if the event loop has ended. */
  public static void to(EventLoop target, Runnable task) {
    EventLoop giver = Internals.currentEventLoop();
    if (giver == null || giver == target || giver.isShuttingDown()) {
      target.execute(task);
      return;
    }
    Internals.executeWithoutWaking(target, task);
    Crossing turn = OF_THIS_TURN.get();
    if (turn == null) {
      turn = new Crossing();
      OF_THIS_TURN.set(turn);
      giver.execute(turn::end);
    }
    turn.add(target);
  }

  private void add(EventLoop target) {
    if (!owed.contains(target)) {
      owed.add(target);
    }
    if (++tasks == BATCH) {
      wake();
    }
  }

  private void end() {
    OF_THIS_TURN.set(null);
    wake();
  }

  private void wake() {
    for (EventLoop target : owed) {
      try {
        target.execute(() -> {});
      } catch (RejectedExecutionException ended) {
        // It has run its last tasks.
      }
    }
    owed.clear();
    tasks = 0;
  }
}
