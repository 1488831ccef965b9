package io.corral.impl.read;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.corral.CacheOptions;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Scopes;
import io.corral.impl.coherence.View;
import io.corral.impl.config.Text;
import io.corral.impl.load.QueueLookup;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import org.jspecify.annotations.Nullable;

/**
 * Rule 19: a load looks in the write-behind queue before it goes to the origin.
 *
 * <p>A node whose options say nothing of write-behind must do so too, while other nodes' do. It
 * spares itself the look by caching the fact that the queue is empty, with a stamp like any
 * value's: every queued write invalidates the queue's scope.
 */
final class QueuedWrites {
  private static final long LOOK_AGAIN = MILLISECONDS.toNanos(100);

  private final String cache;
  private final CacheOptions options;
  private final QueueLookup queue;
  private final Loop loop;
  private final Tiers tiers;
  private final long[] scopes;
  private boolean inUse;
  private @Nullable View emptyIn;
  private long emptyAt;

  QueuedWrites(Reading reading) {
    this.cache = reading.cache();
    this.options = reading.options();
    this.queue = reading.queue();
    this.loop = reading.loop();
    this.tiers = reading.tiers();
    this.scopes = new long[] {Scopes.ofQueue(cache), Scopes.ALL};
  }

  /** Whether the origin is known to be behind at times. */
  boolean isInUse() {
    View view = tiers.view();
    inUse |= view.lastRecordOf(scopes[0]) > (view == emptyIn ? emptyAt : 0);
    return inUse || options.writesBehind();
  }

  /** Whether a load that begins now must look first. */
  boolean needLook() {
    View view = tiers.view();
    if (isInUse()) {
      return true;
    }
    if (view == emptyIn && view.isValid(emptyAt, scopes)) {
      emptyAt = view.pos();
      return false;
    }
    return tiers.isLeased();
  }

  /** Returns the key's queued write, or null if the origin has the latest. */
  Future<QueueLookup.@Nullable Pending> find(String key) {
    return find(key, loop.now() + options.getLoadTimeout().toNanos());
  }

  private Future<QueueLookup.@Nullable Pending> find(String key, long deadline) {
    View view = tiers.view();
    long pos = view.pos();
    return queue
        .find(key)
        .compose(
            look -> {
              inUse = !look.empty();
              if (look.empty()) {
                emptyIn = view;
                emptyAt = pos;
              }
              return usable(key, look.write(), deadline);
            },
            failure ->
                isInUse()
                    ? failure(key, "its queue of writes cannot be read: " + Text.reason(failure))
                    : succeededFuture());
  }

  /** A value of another version is of no use here, so the read waits for the origin to have it. */
  private Future<QueueLookup.@Nullable Pending> usable(
      String key, QueueLookup.@Nullable Pending write, long deadline) {
    if (write == null || write.content() == null || write.version() == options.getVersion()) {
      return succeededFuture(write);
    }
    return loop.now() >= deadline
        ? failure(key, "a write of version " + write.version() + " has yet to reach the origin")
        : loop.after(LOOK_AGAIN).compose(later -> find(key, deadline));
  }

  private <T extends @Nullable Object> Future<T> failure(String key, String why) {
    return failedFuture(
        new CorralException(
            ErrorCode.LOAD_FAILED,
            "cache " + cache + " could not load " + Text.quote(key) + ": " + why));
  }
}
