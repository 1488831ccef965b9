package io.corral.impl.load;

import io.corral.impl.election.Cycles;
import io.corral.impl.memory.Incoming;
import io.corral.impl.value.Answer;
import io.corral.impl.value.CacheKey;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.List;

/**
 * The reads that one call of a loader is waiting for. It holds no permit and no room meanwhile, or
 * parents could take them all from their own children. Their answers are held back until the last
 * is in and the permit is back, so that what the loader does next is within the limit.
 */
public final class Children {
  // A blocking loader keeps its thread, so each permit that it gives up adds one. It first waits
  // for these shares of its timeout. A child in another cache seldom needs the permit.
  private static final double FOR_OWN_CACHE = 0.01;
  private static final double FOR_OTHER_CACHE = 0.5;

  private final LoadLimiter.Permit permit;
  private final Incoming incoming;
  private final Cycles.Waiter waiter;
  private final List<Runnable> answers = new ArrayList<>();
  private int pending;
  private int reads;
  private volatile boolean blocking;

  public Children(LoadLimiter.Permit permit, Incoming incoming, Cycles.Waiter waiter) {
    this.permit = permit;
    this.incoming = incoming;
    this.waiter = waiter;
  }

  /** The loader has a thread of its own. Any thread may call this one. */
  void onBlocking() {
    blocking = true;
  }

  Promise<Answer> await(CacheKey parent, CacheKey child, Promise<Answer> loader) {
    Promise<Answer> read = Promise.promise();
    pending++;
    reads++;
    incoming.suspend();
    if (blocking) {
      permit.giveUpAfter(child.cache().equals(parent.cache()) ? FOR_OWN_CACHE : FOR_OTHER_CACHE);
    } else {
      permit.giveUp();
    }
    waiter.add(parent, child, read);
    read.future()
        .onComplete(
            answer -> {
              answers.add(() -> loader.handle(answer));
              if (--pending == 0) {
                resume();
              }
            });
    return read;
  }

  /** Without room for its value, the loader goes on all the same, and may be refused later. */
  private void resume() {
    int asked = reads;
    incoming
        .resume()
        .onComplete(
            room -> {
              if (reads == asked) {
                permit.retake(this::deliver);
              }
            });
  }

  private void deliver() {
    List<Runnable> due = List.copyOf(answers);
    answers.clear();
    due.forEach(Runnable::run);
  }
}
