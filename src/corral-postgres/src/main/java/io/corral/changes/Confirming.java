package io.corral.changes;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.Corral;
import io.corral.CorralException;
import io.corral.ErrorCode;
import io.corral.Invalidation;
import io.corral.spi.ChangeSource;
import io.vertx.core.Future;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;

/**
 * Invalidates changes on all nodes, once every session can see them. Its calls block, and throw
 * unless that is confirmed.
 */
record Confirming(
    JdbcLink link, Corral corral, ChangeSource.Attachment node, StreamReports reports) {
  /** A commit is invisible while it waits for a synchronous standby, which may be down. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  private static final long FIRST_PAUSE = 100_000;
  private static final long LONGEST_PAUSE = MILLISECONDS.toNanos(100);

  /** The node's own calls end long before, unless it has been closed under them. */
  static <T> T await(Future<T> call)
      throws InterruptedException, ExecutionException, TimeoutException {
    return call.toCompletionStage().toCompletableFuture().get(LONGEST_WAIT.toNanos(), NANOSECONDS);
  }

  void invalidate(Commits commits)
      throws SQLException, InterruptedException, ExecutionException, TimeoutException {
    List<Integer> transactions = commits.transactions();
    if (transactions.isEmpty()) {
      return;
    }
    awaitSnapshot(
        seen -> transactions.stream().allMatch(seen::hasEnded),
        "a commit is not visible yet; it may be waiting for a synchronous standby");
    try {
      await(node.invalidate(commits.invalidation()));
    } catch (ExecutionException e) {
      if (!(e.getCause() instanceof CorralException coded && coded.code() == ErrorCode.TOO_LARGE)) {
        throw e;
      }
      // The node's memory budget is too small for so many rows.
      commits.widenAll();
      await(node.invalidate(commits.invalidation()));
    }
  }

  /**
   * For tables whose changes may have been missed. A transaction that wrote to one before it was
   * published gives the stream nothing of that, so those that are running must first end.
   */
  void invalidateAfterAGap(List<MappedTable> tables)
      throws SQLException, InterruptedException, ExecutionException, TimeoutException {
    int now = Snapshot.idOf(link.value("SELECT pg_current_xact_id()::text"));
    awaitSnapshot(
        seen -> seen.hasEndedAllBefore(now),
        "after a gap, it waits for the transactions that are writing, in any database");
    // Not as rows: values that an earlier release stored without tags must end too.
    await(corral.invalidate(allOf(tables)));
  }

  /** For tables that a statement has changed, which kept all writers out meanwhile. */
  void invalidateAltered(List<MappedTable> tables)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!tables.isEmpty()) {
      await(node.invalidate(allOf(tables)));
    }
  }

  private static Invalidation allOf(List<MappedTable> tables) {
    Invalidation all = new Invalidation();
    tables.forEach(table -> MappedTable.addAll(table.name(), table.caches(), all));
    return all;
  }

  private void awaitSnapshot(Predicate<Snapshot> enough, String why)
      throws SQLException, InterruptedException, TimeoutException {
    long begunAt = System.nanoTime();
    for (long pause = FIRST_PAUSE; !enough.test(Snapshot.take(link)); pause *= 2) {
      if (System.nanoTime() - begunAt > LONGEST_WAIT.toNanos()) {
        throw new TimeoutException("a transaction has not ended in 10 minutes");
      }
      if (pause >= LONGEST_PAUSE) {
        pause = LONGEST_PAUSE;
        reports.onWaiting(why);
      }
      LockSupport.parkNanos(pause);
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
    }
  }
}
