package io.corral.impl.wiring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.impl.time.Loop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;

/**
 * The callers' work that waits for the loop. In the loop's own queue, a flood of it would stand
 * before every timer and every reply from Redis, and the node would lose its lease. The memory
 * budget bounds it.
 */
final class Inbox {
  /** After so much work, the loop first sees to its sockets and timers. */
  private static final long TURN = MILLISECONDS.toNanos(1);

  private static final int TASKS_IN_A_ROW = 16;

  private record Submitted(Object line, Runnable task) {}

  private final Loop loop;
  private final Predicate<Runnable> handOver;
  private final Queue<Submitted> arrived = new ConcurrentLinkedQueue<>();
  private volatile boolean awake;
  private final IdentityHashMap<Object, Deque<Runnable>> lines = new IdentityHashMap<>();
  private final Deque<Object> order = new ArrayDeque<>();
  private long worked;

  /** With what gives the loop a task, and returns false if the loop has ended. */
  Inbox(Loop loop, Predicate<Runnable> handOver) {
    this.handOver = handOver;
    this.loop = loop;
  }

  /** Any thread may call this one. Returns false if the loop has ended. */
  boolean add(Object line, Runnable task) {
    arrived.add(new Submitted(line, task));
    // Each caller wakes it, or one whose own thread blocks could keep all others waiting.
    if (!awake && !handOver.test(this::wake)) {
      arrived.clear();
      return false;
    }
    return true;
  }

  boolean isEmpty() {
    return order.isEmpty() && arrived.isEmpty();
  }

  private void wake() {
    if (!awake && !arrived.isEmpty()) {
      awake = true;
      sort();
    }
  }

  /** It runs them in a task of its own, which comes after all that their callers executed first. */
  private void sort() {
    for (Submitted next = arrived.poll(); next != null; next = arrived.poll()) {
      Deque<Runnable> tasks = lines.get(next.line);
      if (tasks == null) {
        tasks = new ArrayDeque<>();
        lines.put(next.line, tasks);
        order.add(next.line);
      }
      tasks.add(next.task);
    }
    loop.execute(this::run);
  }

  private void run() {
    try {
      long last = loop.now();
      while (!order.isEmpty() && worked < TURN) {
        serve(order.remove());
        long now = loop.now();
        worked += now - last;
        last = now;
      }
    } finally {
      goOn();
    }
  }

  private void serve(Object line) {
    Deque<Runnable> tasks = requireNonNull(lines.get(line));
    try {
      for (int i = 0; i < TASKS_IN_A_ROW && !tasks.isEmpty(); i++) {
        tasks.remove().run();
      }
    } finally {
      if (tasks.isEmpty()) {
        lines.remove(line);
      } else {
        order.add(line);
      }
    }
  }

  private void goOn() {
    if (worked >= TURN || !order.isEmpty()) {
      worked = 0;
      // Unlike an executed task, a scheduled one waits until the sockets have been read.
      loop.schedule(0, this::sort);
      return;
    }
    awake = false;
    wake();
  }
}
