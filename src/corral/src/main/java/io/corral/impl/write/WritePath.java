package io.corral.impl.write;

import static io.vertx.core.Future.failedFuture;
import static io.vertx.core.Future.succeededFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.impl.coherence.Position;
import io.corral.impl.config.Text;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.event.CallWatch;
import io.corral.impl.event.TraceSpan;
import io.corral.impl.load.Origin;
import io.corral.impl.memory.Charge;
import io.corral.impl.tier.Tiers;
import io.corral.impl.time.Loop;
import io.corral.impl.value.Content;
import io.corral.impl.value.Loaded;
import io.vertx.core.Future;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The way of a write through one cache. Call it on the loop, with the charge that admitted the
 * write.
 */
public final class WritePath {
  private final Writing writing;
  private final Loop loop;
  private final Tiers tiers;
  private final Enqueuer enqueuer;
  private final LateWrites late;
  private final Drainer drainer;
  private final Letters letters;
  private final CallWatch watch;
  private int running;
  private boolean closed;

  /** Makes it, on any thread. The loop starts it. */
  public WritePath(Writing writing, Tiers tiers) {
    this.writing = writing;
    this.loop = writing.loop();
    this.tiers = tiers;
    this.enqueuer = new Enqueuer(writing);
    this.late = new LateWrites(writing);
    this.drainer = new Drainer(writing.into(late.watching(writing.sink())));
    this.letters = new Letters(writing);
    this.watch = new CallWatch(loop);
    if (isBehind()) {
      loop.execute(drainer::start);
    }
  }

  /** Runs the caller's own write, as a loader that is given one key. */
  public Future<Void> update(String key, Origin write, Charge charge, TraceSpan span) {
    if (isBehind()) {
      return refusal(
          ErrorCode.BAD_REQUEST,
          "writes behind, so a queued write could undo an update; use put or remove");
    }
    return admit(
        key,
        charge,
        write.asOf(),
        draft ->
            through(
                key,
                draft,
                charge,
                write.load(List.of(draft.request(span))).map(one -> one.get(0))));
  }

  /** Writes through the cache's writer. With null, it removes the key. */
  public Future<Void> put(String key, @Nullable Content content, Charge charge, TraceSpan span) {
    if (!writing.sink().isAvailable()) {
      return refusal(
          ErrorCode.BAD_REQUEST,
          "has no writer on this node; give it one, or write to the origin yourself with update, or before invalidate");
    }
    Place now = new Place(NANOSECONDS.toMillis(writing.coherence().clock().toRedis(loop.now())), 0);
    Change change =
        new Change(now, loop.random().nextLong(), key, writing.options().getVersion(), content);
    long limit =
        Math.min(writing.options().getMaxValueSize(), writing.writer().getMaxBacklogSize());
    if (isBehind() && content != null && content.size() > limit) {
      return refusal(
          ErrorCode.TOO_LARGE,
          "cannot queue a value of "
              + content.size()
              + " bytes; maxValueSize and maxBacklogSize allow "
              + limit);
    }
    return admit(
        key,
        charge,
        null,
        draft ->
            isBehind() ? behind(change, draft) : through(key, draft, charge, send(change, span)));
  }

  /** Fails if the cache writes behind, and Redis says that it would not keep the queue safe. */
  public Future<Void> check() {
    return isBehind() ? enqueuer.check() : succeededFuture();
  }

  public Letters letters() {
    return letters;
  }

  /** How the callers' writes are going. */
  public CallWatch watch() {
    return watch;
  }

  /** What the queue held at this node's last look. Any thread may ask. */
  public WriteQueue.State backlog() {
    return drainer.state();
  }

  /** Why queued writes are not reaching the origin, as far as this node has seen, or null. */
  public @Nullable String trouble() {
    return drainer.trouble();
  }

  /** How many writes that timed out are due to be invalidated again. */
  public int inDoubt() {
    return late.inDoubt();
  }

  /** Whether no write is running, and no queued one is about to be delivered. */
  public boolean isIdle() {
    return running == 0 && late.isIdle() && drainer.isIdle();
  }

  /** Ends the pause after a failed delivery, since the node is about to stop. */
  public void hurry() {
    drainer.hurry();
  }

  /** Refuses later writes, and leaves the queue to other nodes. */
  public void close() {
    closed = true;
    if (isBehind()) {
      drainer.stop();
    }
  }

  private boolean isBehind() {
    return writing.options().writesBehind();
  }

  private Future<Void> admit(
      String key, Charge charge, @Nullable Position asOf, Function<Draft, Future<Void>> write) {
    if (closed || !late.hasRoom()) {
      return refusal(
              ErrorCode.OVERLOADED,
              closed
                  ? "is closed"
                  : "has so many writes that timed out that its node's maxMemory has no room for more")
          .onFailure(watch::onEnded);
    }
    running++;
    CallWatch.WatchedCall call = watch.begin(key);
    return write
        .apply(new Draft(tiers.keyOf(key), tiers, charge, asOf))
        .andThen(
            result -> {
              running--;
              call.end(result.cause());
              writing.listener().on(CacheEvent.writeOf(result.cause()));
            });
  }

  private Future<Loaded> send(Change change, TraceSpan span) {
    return writing
        .sink()
        .write(List.of(change), () -> true, span)
        .compose(
            failures ->
                failures.containsKey(change)
                    ? failedFuture(failures.get(change))
                    : succeededFuture(Loaded.of(change.content())));
  }

  private Future<Void> through(String key, Draft draft, Charge charge, Future<Loaded> write) {
    return loop.within(writing.options().getLoadTimeout().toNanos(), write)
        .compose(
            written ->
                draft
                    .publish(written)
                    .recover(failure -> unconfirmed(key, "reached the origin", failure)),
            failure -> {
              late.onFailed(key, write, charge.bytes());
              return draft.abandon().transform(ended -> failed(key, failure));
            });
  }

  private Future<Void> behind(Change change, Draft draft) {
    return enqueuer
        .add(change)
        .compose(
            queued -> announce(queued, draft),
            failure ->
                failure instanceof CorralException
                    ? failedFuture(failure)
                    : failed(change.key(), failure));
  }

  private Future<Void> announce(Enqueuer.Queued queued, Draft draft) {
    Change change = queued.change();
    drainer.expectWork();
    return draft
        .publishQueued(Loaded.of(change.content()))
        .onSuccess(confirmed -> enqueuer.markAnnounced(change))
        .<Void>compose(
            confirmed ->
                queued.replicated()
                    ? succeededFuture()
                    : failedFuture("a replica of Redis has not acked it, or has just left"))
        .recover(failure -> unconfirmed(change.key(), "is queued", failure));
  }

  private Future<Void> failed(String key, Throwable failure) {
    String message =
        "cache "
            + writing.cache()
            + " could not write "
            + Text.quote(key)
            + ": "
            + Text.reason(failure);
    return failedFuture(new CorralException(ErrorCode.WRITE_FAILED, message, failure));
  }

  private Future<Void> unconfirmed(String key, String fate, Throwable failure) {
    String message =
        "the write of " + Text.quote(key) + " " + fate + ", but " + Text.reason(failure);
    return failedFuture(new CorralException(ErrorCode.UNCONFIRMED, message));
  }

  private Future<Void> refusal(ErrorCode code, String why) {
    writing.listener().on(CacheEvent.WRITE_REFUSED);
    return failedFuture(new CorralException(code, "cache " + writing.cache() + " " + why));
  }
}
