package io.corral.impl.observe;

import io.corral.CorralListener;
import io.corral.impl.memory.Charge;
import io.corral.impl.origin.Threads;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The events that wait for one listener. It has a thread only while there are some. */
final class Mailbox {
  private static final Logger LOG = System.getLogger(Mailbox.class.getName());
  private static final int EVENT_BYTES = 120;

  private record Mail(long bytes, Consumer<CorralListener> event) {}

  private final CorralListener listener;
  private final Charge charge;
  private final long mostBytes;
  private final Deque<Mail> waiting = new ArrayDeque<>();
  private long missed;
  private boolean running;
  private boolean hasThrown;

  Mailbox(CorralListener listener, Charge charge, long mostBytes) {
    this.listener = listener;
    this.charge = charge;
    this.mostBytes = mostBytes;
  }

  /** Once it has dropped one, it drops all until the listener has caught up and been told. */
  synchronized void add(long bytes, Consumer<CorralListener> event) {
    long total = charge.bytes() + EVENT_BYTES + bytes;
    if (missed == 0 && total <= mostBytes && charge.tryResize(total)) {
      waiting.add(new Mail(EVENT_BYTES + bytes, event));
      start();
    } else {
      miss();
    }
  }

  synchronized void miss() {
    missed++;
    start();
  }

  synchronized void close() {
    waiting.clear();
    charge.release();
  }

  private void start() {
    if (!running && !charge.isReleased()) {
      Threads.EXECUTOR.execute(this::deliver);
      running = true;
    }
  }

  private void deliver() {
    for (Consumer<CorralListener> event = next(); event != null; event = next()) {
      try {
        event.accept(listener);
      } catch (Throwable failure) {
        // It may do so for every event.
        LOG.log(hasThrown ? Level.DEBUG : Level.WARNING, "A listener has thrown", failure);
        hasThrown = true;
      }
    }
  }

  private synchronized @Nullable Consumer<CorralListener> next() {
    Mail mail = waiting.poll();
    if (mail != null) {
      charge.tryResize(charge.bytes() - mail.bytes);
      return mail.event;
    }
    long count = missed;
    missed = 0;
    running = count > 0 && !charge.isReleased();
    return running ? behind -> behind.onMissed(count) : null;
  }
}
