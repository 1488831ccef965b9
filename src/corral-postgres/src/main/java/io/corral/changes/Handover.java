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

  /** Returns false if there is no room within that time. */
  synchronized boolean offer(Commits commits, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (ready != null && !ready.hasRoomFor(commits)) {
      if (!await(deadline)) {
        return false;
      }
    }
    if (ready == null) {
      ready = commits;
    } else {
      ready.append(commits);
    }
    notifyAll();
    return true;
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
