package io.corral.impl.write;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.impl.config.Use;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Origin;
import io.corral.impl.memory.Charge;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Weights;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rule 18: follows the writes that nobody waits for any more. One may commit after the loads that
 * its first invalidation let in, so its key is invalidated whenever it ends. Its answer may never
 * come, so the key is also invalidated at doubling gaps, until it has succeeded. On the loop.
 *
 * <p>The gaps begin at 1 s, and go on for two minutes. An address or URL has a minute to answer, or
 * 6 × {@code loadTimeout} if that is longer, and the two minutes then start again.
 */
final class LateWrites {
  private static final long FIRST_GAP = SECONDS.toNanos(1);
  private static final long LAST_GAP = SECONDS.toNanos(64);
  private static final int MOST_IN_DOUBT = 100_000;

  private static final int DOUBT_BYTES = 400;
  private static final int MOST_CAUSES = 8;
  private static final Pattern GAVE_UP =
      Pattern.compile("(?i)timed? ?out|deadline|closed|connection|\\b50[24]\\b");

  private final Writing writing;
  private final Charge charge;
  private long bytes;
  private int inDoubt;
  private int running;

  LateWrites(Writing writing) {
    this.writing = writing;
    this.charge = writing.budget().account(Use.WRITES, writing.cache()).open();
  }

  /** The caller of a write is being told that it failed. It holds so many bytes while it runs. */
  void onFailed(String key, Future<?> write, long size) {
    if (!write.isComplete()) {
      follow(key, write, size);
    } else if (write.cause() instanceof Origin.Withdrawn withdrawn && withdrawn.call() != null) {
      follow(key, withdrawn.call(), size);
    } else if (mayYetCommit(write.cause())) {
      new Doubt(key, /* isRunning= */ false, 0).start();
    }
  }

  /**
   * The sink for queued writes. A call that ends after its lease may have landed after the key's
   * later writes, in an origin that does not ignore repeats.
   */
  Sink watching(Sink sink) {
    return new Sink() {
      @Override
      public boolean isAvailable() {
        return sink.isAvailable();
      }

      @Override
      public Future<Map<Change, Throwable>> write(
          List<Change> changes, BooleanSupplier mayStart, TraceSpan span) {
        Runnable invalidate = () -> writing.invalidate(changes.stream().map(Change::key).toList());
        return sink.write(changes, mayStart, span)
            .andThen(
                ended -> {
                  if (ended.cause() instanceof Origin.Withdrawn gone && gone.call() != null) {
                    gone.call().onComplete(late -> invalidate.run());
                  } else if (!mayStart.getAsBoolean()) {
                    invalidate.run();
                  }
                });
      }
    };
  }

  /** How many writes are due to be invalidated again. */
  int inDoubt() {
    return inDoubt;
  }

  /**
   * Whether the budget pays for them all. None may be dropped, so otherwise new writes must wait.
   */
  boolean hasRoom() {
    return bytes == 0 || charge.tryResize(bytes);
  }

  /** Whether none of those is still running. */
  boolean isIdle() {
    return running == 0;
  }

  /**
   * Whether it was the writer's own client that gave up, and not the origin that said no. Each
   * client has its own class for that, and all say it in its name or message.
   */
  private static boolean mayYetCommit(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(MOST_CAUSES)
        .anyMatch(
            cause -> cause instanceof IOException || GAVE_UP.matcher(cause.toString()).find());
  }

  private void follow(String key, Future<?> write, long size) {
    Doubt doubt = new Doubt(key, /* isRunning= */ true, size);
    doubt.start();
    write.onComplete(
        (result, failure) -> {
          doubt.end();
          writing.invalidate(List.of(key));
          if (failure instanceof Origin.Withdrawn) {
            onFailed(key, write, size);
          } else if (failure != null) {
            // Most likely it is a client or a proxy that has given up, and not the origin.
            new Doubt(key, /* isRunning= */ false, 0).start();
          }
        });
  }

  private final class Doubt {
    private final String key;
    private final int calls;
    private final long cost;
    private Loop.@Nullable Timer timer;

    Doubt(String key, boolean isRunning, long size) {
      this.cost = DOUBT_BYTES + Weights.ofText(key) + size;
      this.key = key;
      this.calls = isRunning ? 1 : 0;
    }

    void start() {
      if (inDoubt < MOST_IN_DOUBT) {
        inDoubt++;
        running += calls;
        bytes += cost;
        charge.tryResize(bytes);
        invalidateAfter(FIRST_GAP);
      }
    }

    void end() {
      if (timer != null) {
        timer.cancel();
        timer = null;
        inDoubt--;
        running -= calls;
        bytes -= cost;
        charge.tryResize(bytes);
      }
    }

    private void invalidateAfter(long gap) {
      timer = writing.loop().schedule(gap, () -> onDue(gap));
    }

    private void onDue(long gap) {
      writing.invalidate(List.of(key));
      if (gap < LAST_GAP) {
        invalidateAfter(2 * gap);
      } else {
        end();
      }
    }
  }
}
