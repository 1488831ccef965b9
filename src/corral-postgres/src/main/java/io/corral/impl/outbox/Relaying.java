package io.corral.impl.outbox;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.Invalidation;
import io.corral.impl.config.Sizes;
import io.corral.impl.time.Loop;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/**
 * One relay's rules: claim rows, invalidate, and delete them once that is confirmed. It waits for
 * no batch before it claims more. Call it on the loop.
 *
 * <p>It polls, since a writer that announced its row with {@code NOTIFY} would commit under one
 * lock for the whole server. Only a full claim is followed by another at once, so that a stream of
 * writes costs the database a few statements a poll, not a few a row. While a backup or another old
 * snapshot keeps deleted rows in the way of its claims, it polls less often.
 *
 * <p>It claims rows by moving their {@code due_at} 3 s ahead, with no cursor and no lock held. A
 * claim is up to 500 rows or 1MB, which are merged into few invalidations, and it goes on claiming
 * until 10,000 rows or 8MB await confirmation. After an unconfirmed invalidation it backs off from
 * 100 ms to 2 s.
 */
public final class Relaying {
  private static final int MOST_ROWS_HELD = 10_000;
  private static final long MOST_BYTES_HELD = 8 * Sizes.MB;
  private static final long REST_AFTER_A_FAILED_CLAIM = MILLISECONDS.toNanos(500);
  private static final long SHORTEST_BACKOFF = MILLISECONDS.toNanos(100);
  private static final long LONGEST_BACKOFF = SECONDS.toNanos(2);
  private static final int REST_PER_COST = 4;

  /** Hears how the work goes. */
  public interface Observer {
    /** A claim has been answered, perhaps with no rows. */
    void claimed();

    /** A batch has been confirmed, and so many of its rows deleted. */
    void relayed(int rows);

    void setAside(OutboxRow.Malformed row);

    void tableFailed(Throwable cause);

    void unconfirmed(Throwable cause);
  }

  private final Loop loop;
  private final OutboxTable table;
  private final Function<Invalidation, Future<Void>> invalidate;
  private final long pollInterval;
  private final Observer observer;

  /** The rows whose batches are under way. */
  private final Set<UUID> held = new HashSet<>();

  private final Promise<Void> ended = Promise.promise();
  private long quickestClaim = Long.MAX_VALUE;
  private long lastEmptyClaim;
  private long bytesHeld;
  private long backoff = SHORTEST_BACKOFF;
  private Loop.Timer poll = Loop.Timer.NONE;
  private Loop.Timer rest = Loop.Timer.NONE;
  private boolean woken;
  private boolean claiming;
  private boolean resting;
  private boolean stopped;

  /** The futures of {@code invalidate} must end, and on the loop. */
  public Relaying(
      Loop loop,
      OutboxTable table,
      Function<Invalidation, Future<Void>> invalidate,
      long pollInterval,
      Observer observer) {
    this.loop = loop;
    this.table = table;
    this.invalidate = invalidate;
    this.pollInterval = pollInterval;
    this.observer = observer;
  }

  /** Claims now, and at every poll. */
  public void start() {
    poll = loop.schedule(pollInterval, this::start);
    wake();
  }

  /** There may be new rows. A claim that is under way may have missed them, so another follows. */
  private void wake() {
    woken = true;
    goOn();
  }

  /** Claims no more, and succeeds once the batches under way have ended. */
  public Future<Void> stop() {
    stopped = true;
    poll.cancel();
    rest.cancel();
    goOn();
    return ended.future();
  }

  private void goOn() {
    if (stopped) {
      if (!claiming && held.isEmpty()) {
        ended.tryComplete();
      }
    } else if (woken && !claiming && !resting && hasRoom()) {
      claim();
    }
  }

  private boolean hasRoom() {
    return held.size() < MOST_ROWS_HELD && bytesHeld < MOST_BYTES_HELD;
  }

  private void claim() {
    woken = false;
    claiming = true;
    long begunAt = loop.now();
    table
        .claim()
        .onComplete(
            (claim, failure) -> {
              if (failure == null) {
                observer.claimed();
                woken |= claim.full();
                take(claim.rows());
                if (claim.rows().isEmpty()) {
                  restIfCostly(loop.now() - begunAt);
                }
              } else {
                observer.tableFailed(failure);
                restFor(REST_AFTER_A_FAILED_CLAIM);
              }
              claiming = false;
              goOn();
            });
  }

  /**
   * An old snapshot, such as a backup's, keeps deleted rows, and each poll then walks past them
   * all. The quickest claim stands for the network's part, and a single slow one counts for
   * nothing.
   */
  private void restIfCostly(long took) {
    quickestClaim = Math.min(quickestClaim, took);
    long cost = Math.min(took, lastEmptyClaim) - quickestClaim;
    lastEmptyClaim = took;
    if (!resting && REST_PER_COST * cost > pollInterval) {
      restFor(Math.min(LONGEST_BACKOFF, REST_PER_COST * cost));
    }
  }

  private void take(List<OutboxRow> rows) {
    List<OutboxRow.Valid> valid = new ArrayList<>();
    List<OutboxRow.Malformed> malformed = new ArrayList<>();
    for (OutboxRow row : rows) {
      if (row instanceof OutboxRow.Malformed bad) {
        malformed.add(bad);
      } else if (!held.contains(row.id())) { // Or else its batch has outlasted the first claim.
        valid.add((OutboxRow.Valid) row);
      }
    }
    RowBatch.of(valid).forEach(this::relay);
    if (!malformed.isEmpty()) {
      table
          .setAside(malformed)
          .onComplete(done -> done.forEach(observer::setAside), observer::tableFailed);
    }
  }

  private void relay(RowBatch batch) {
    List<UUID> ids = batch.ids();
    long bytes = batch.bytes();
    held.addAll(ids);
    bytesHeld += bytes;
    Future<Void> confirmed = invalidate.apply(batch.invalidation());
    confirmed
        .compose(done -> delete(ids), failure -> giveBack(ids, failure))
        .onFailure(observer::tableFailed)
        .onComplete(
            over -> {
              ids.forEach(held::remove);
              bytesHeld -= bytes;
              goOn();
            });
  }

  private Future<Void> delete(List<UUID> ids) {
    backoff = SHORTEST_BACKOFF;
    return table.delete(ids).onSuccess(observer::relayed).mapEmpty();
  }

  /** This node may be the only one that cannot confirm, so the other relays get the first try. */
  private Future<Void> giveBack(List<UUID> ids, Throwable failure) {
    observer.unconfirmed(failure);
    if (!resting) {
      restFor(backoff);
      backoff = Math.min(2 * backoff, LONGEST_BACKOFF);
    }
    return table.release(ids);
  }

  private void restFor(long time) {
    if (!resting && !stopped) {
      resting = true;
      rest =
          loop.schedule(
              time,
              () -> {
                resting = false;
                wake();
              });
    }
  }
}
