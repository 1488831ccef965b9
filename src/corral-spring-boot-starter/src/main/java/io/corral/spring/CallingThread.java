package io.corral.spring;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Has the thread that made it run the steps of one call, while it waits for that call. */
final class CallingThread implements Executor {
  private final Thread thread = Thread.currentThread();
  private final Deque<Runnable> steps = new ArrayDeque<>(2);
  private boolean gone;

  /** A step that comes after the caller has gone only tidies up, and may run anywhere. */
  @Override
  public void execute(Runnable step) {
    if (offer(step)) {
      LockSupport.unpark(thread);
    } else {
      step.run();
    }
  }

  /**
   * Returns how the call has ended. Each of its waits is the node's, and has that one's timeout. An
   * interruption is kept for the method or its caller, since other callers may be waiting for this
   * one's load.
   */
  <T extends @Nullable Object> StepResult<T> await(CompletableFuture<T> call) {
    boolean interrupted = false;
    while (true) {
      boolean done = call.isDone();
      Runnable step = poll(done);
      if (step == null && !done) {
        interrupted |= Thread.interrupted();
        LockSupport.park(this);
        continue;
      }
      if (interrupted) {
        interrupted = false;
        thread.interrupt();
      }
      if (step == null) {
        return StepResult.ofDone(call);
      }
      step.run();
    }
  }

  private synchronized boolean offer(Runnable step) {
    return !gone && steps.add(step);
  }

  private synchronized @Nullable Runnable poll(boolean leaving) {
    gone = leaving && steps.isEmpty();
    return steps.poll();
  }
}
