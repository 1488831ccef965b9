package io.corral.changes;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Passes commits from the thread that decodes them to the one that invalidates them. Those that
 * come during one invalidation share the next.
 */
final class Handover {
  private @Nullable Commits ready;
  private boolean gathering;
  private boolean full;

  /** Returns false if there is no room within that time. */
  synchronized boolean offer(Commits commits, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (ready != null && !(gathering ? ready.mayGrow() : ready.hasRoomFor(commits))) {
      full = true;
      if (!await(deadline)) {
        return false;
      }
    }
    full = false;
    if (ready == null) {
      ready = commits;
      notifyAll();
    } else {
      ready.append(commits);
    }
    return true;
  }

  /** Whether a commit is waiting for room. */
  synchronized boolean isFull() {
    return full;
  }

  /**
   * For so long, takes all that comes. A busy table's rows then give way to the whole table, which
   * is one invalidation in place of thousands.
   */
  synchronized void gather(Duration time) throws InterruptedException {
    long deadline = System.nanoTime() + time.toNanos();
    gathering = true;
    notifyAll();
    while (gathering) {
      gathering = await(deadline);
    }
  }

  /** Returns null if none come within that time. */
  synchronized @Nullable Commits poll(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (ready == null) {
      if (!await(deadline)) {
        return null;
      }
    }
    Commits taken = ready;
    ready = null;
    notifyAll();
    return taken;
  }

  private boolean await(long deadline) throws InterruptedException {
    long left = deadline - System.nanoTime();
    NANOSECONDS.timedWait(this, left);
    return left > 0;
  }
}
