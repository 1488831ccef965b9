package io.corral.cluster.bench.contenders;

import io.corral.cluster.bench.contenders.Client.Cache;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A closed loop: each caller reads the next key of a cycle as soon as its last was answered. */
final class CycleReaders {
  private final Cache cache;
  private final String[] keys;
  private final Shape shape;
  private final int revision;
  private final AtomicInteger next = new AtomicInteger();
  private final AtomicInteger running = new AtomicInteger();
  private final AtomicInteger answers = new AtomicInteger();
  private final CompletableFuture<long[]> done = new CompletableFuture<>();
  private volatile int limit;

  /** Any answer that is not the origin's present one fails the run. */
  CycleReaders(Cache cache, String[] keys, int reads, TimedOrigin origin) {
    this.cache = cache;
    this.keys = keys;
    this.limit = reads;
    this.shape = origin.shape();
    this.revision = origin.revision();
  }

  /** Gives the number of answers, and the {@link Moment} of the last. */
  CompletableFuture<long[]> start(Client client, int count, int eventLoops) {
    running.set(count);
    for (int i = 0; i < count; i++) {
      client.start(i % eventLoops, new Caller());
    }
    return done;
  }

  void stop() {
    limit = 0;
  }

  private final class Caller
      implements Runnable, BiConsumer<@Nullable Object, @Nullable Throwable> {
    /** Of a call's return and its answer, the later one goes on, so that hits do not recurse. */
    private final AtomicInteger pending = new AtomicInteger();

    private String key = "";
    private int answered;

    @Override
    public void run() {
      try {
        do {
          int at = next.getAndIncrement();
          if (at >= limit) {
            finish();
            return;
          }
          key = keys[at % keys.length];
          pending.set(2);
          cache.get(key, this);
        } while (pending.decrementAndGet() == 0);
      } catch (RuntimeException e) {
        done.completeExceptionally(e);
      }
    }

    @Override
    public void accept(@Nullable Object item, @Nullable Throwable failure) {
      if (shape.revisionOf(item, key) != revision) {
        done.completeExceptionally(new WrongAnswer(key, item, failure));
        return;
      }
      answered++;
      if (pending.decrementAndGet() == 0) {
        run();
      }
    }

    private void finish() {
      answers.addAndGet(answered);
      if (running.decrementAndGet() == 0) {
        done.complete(new long[] {answers.get(), Moment.now()});
      }
    }
  }
}
