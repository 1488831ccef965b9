package io.corral.changes;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.corral.changes.Publication.Published;
import io.corral.changes.ReplicationSlot.SlotState;
import io.vertx.core.Future;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * One node's time as the slot's reader. Any failure ends it, and so does a change to the catalog.
 * Nothing is lost by that: the slot advances only past what is confirmed, and the next reader
 * compares the catalog with this one's {@link Checkpoint}.
 */
final class ReadingTurn {
  private static final Duration TICK = Duration.ofMillis(500);
  private static final Duration LONGEST_BEAT = Duration.ofSeconds(1);
  private static final Duration GATHERING = Duration.ofMillis(500);
  private static final int BEATS_A_LAG = 5;

  /** The tables and the publication, as they are for the whole turn. */
  record Outline(List<MappedTable> tables, @Nullable Published publication) {}

  /** Looks at the catalog again. */
  interface CatalogLook {
    Outline take() throws SQLException;
  }

  private interface Work {
    void run() throws Exception;
  }

  private final ReplicationSlot slot;
  private final JdbcLink replication;
  private final Outline outline;
  private final Confirming confirming;
  private final ChangeOptions options;
  private final StreamReports reports;
  private final long beat;
  private final Markers markers = new Markers();
  private final Handover handover = new Handover();
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /** With the slot as the connection for queries sees it. */
  ReadingTurn(
      ReplicationSlot slot,
      JdbcLink replication,
      Outline outline,
      Confirming confirming,
      ChangeOptions options,
      StreamReports reports) {
    this.slot = slot;
    this.replication = replication;
    this.outline = outline;
    this.confirming = confirming;
    this.options = options;
    this.reports = reports;
    this.beat = Math.min(LONGEST_BEAT.toNanos(), options.getMaxLag().toNanos() / BEATS_A_LAG);
  }

  Future<Void> barrier() {
    return markers.barrier();
  }

  /** Takes the slot, and reads it until the catalog changes. It throws whatever else ends that. */
  void run(@Nullable Checkpoint last, CatalogLook survey) throws Throwable {
    try {
      String server =
          replication
              .rows("IDENTIFY_SYSTEM", row -> row.getString(1) + " " + row.getString(2))
              .get(0);
      PGReplicationStream stream = new ReplicationSlot(replication, slot.name()).open();
      SlotState taken = requireHeld();
      String source = server + " " + requireNonNull(outline.publication).version();
      Checkpoint first = Checkpoint.of(taken.confirmed(), source, outline.tables);
      spawn("decode", () -> decode(stream));
      spawn(
          "confirm",
          () -> {
            catchUp(last, first, taken.end());
            confirm(first, stream);
          });
      spawn("address", this::watchTheAddress);
      watch(survey);
      Throwable cause = failure.get();
      if (cause != null) {
        throw cause;
      }
    } finally {
      end();
    }
  }

  private void end() throws InterruptedException {
    markers.close();
    replication.abort();
    threads.forEach(Thread::interrupt);
    for (Thread thread : threads) {
      thread.join(TICK.toMillis());
    }
  }

  /**
   * A marker vouches for what the stream does not show as well, such as a rewritten table. So its
   * time is from before the look at the catalog.
   */
  private void watch(CatalogLook survey) throws SQLException, InterruptedException {
    for (long time = System.nanoTime(); failure.get() == null; time = markers.awaitNext(beat)) {
      if (!survey.take().equals(outline)) {
        return;
      }
      markers.set(slot.link(), time);
      reports.onSlot(requireHeld());
    }
  }

  /**
   * The address may move to a new primary while the old one keeps its connections. Markers would go
   * on passing there, and only a new connection can tell.
   */
  private void watchTheAddress() throws SQLException, InterruptedException {
    boolean warned = false;
    while (true) {
      NANOSECONDS.sleep(BEATS_A_LAG * beat);
      JdbcLink anew;
      try {
        anew = JdbcLink.forQueries(options);
      } catch (SQLException noWord) {
        // A server with no connection to spare, or with a new password, still needs its stream.
        if (!warned) {
          reports.onAddressUnknown(Unfit.reason(noWord));
        }
        warned = true;
        continue;
      }
      warned = false;
      if (!seesThisReader(anew)) {
        throw new SQLException("the database's address now leads to another server");
      }
    }
  }

  /** Another server's error, such as a standby's, must not be taken for news of this one's slot. */
  private boolean seesThisReader(JdbcLink link) {
    try (link) {
      return isMine(new ReplicationSlot(link, slot.name()).look());
    } catch (SQLException e) {
      return false;
    }
  }

  private boolean isMine(@Nullable SlotState state) {
    return state != null && state.reader() == replication.pid();
  }

  /** A connection can die without a word. */
  private SlotState requireHeld() throws SQLException {
    SlotState state = slot.look();
    if (!isMine(state)) {
      throw new SQLException("the server has ended the reader's connection");
    }
    return requireNonNull(state);
  }

  /**
   * The driver tells the server that it is alive only between two reads. A read that blocked could
   * outlast the server's patience, which says nothing while it decodes the rewrite of a table. Each
   * of these waits up to a millisecond, and ends as soon as a message comes.
   */
  private void decode(PGReplicationStream stream) throws SQLException, InterruptedException {
    PgOutput output =
        new PgOutput(
            outline.tables, requireNonNull(outline.publication).relations(), markers::timeOf);
    while (!stream.isClosed()) {
      ByteBuffer message = stream.readPending();
      Commits ended = message == null ? null : output.read(message);
      while (ended != null && !handover.offer(ended, TICK)) {
        stream.forceUpdateStatus();
      }
    }
    throw new SQLException("the server has ended the stream");
  }

  /** Invalidates what has changed since the last reader without the slot knowing of it. */
  private void catchUp(@Nullable Checkpoint last, Checkpoint first, long end) throws Exception {
    if (last != null && last.leadsTo(first, end)) {
      confirming.invalidateAltered(
          outline.tables.stream().filter(table -> !last.has(table)).toList());
    } else {
      reports.onGap();
      confirming.invalidateAfterAGap(outline.tables);
    }
  }

  private void confirm(Checkpoint first, PGReplicationStream stream) throws Exception {
    Confirming.await(report(first, first.position(), null, stream));
    // So that the first marker is reported at once.
    long reportedAt = System.nanoTime() - beat;
    long begunAt = System.nanoTime();
    Long passedAt = null;
    while (true) {
      // Rows come faster than they are confirmed, and soon all their values would expire anyway.
      if (handover.isFull()
          && System.nanoTime() - (passedAt != null ? passedAt : begunAt) > 2 * beat) {
        handover.gather(GATHERING);
      }
      Commits commits = handover.poll(TICK);
      if (commits == null) {
        continue;
      }
      confirming.invalidate(commits);
      Long markedAt = commits.markedAt();
      long now = System.nanoTime();
      passedAt = markedAt != null ? markedAt : passedAt;
      // Each beat's marker, but not each barrier's. With none in sight, the slot must still move.
      if (now - reportedAt >= (markedAt != null ? beat / 2 : 2 * beat)) {
        reportedAt = now;
        report(
            first,
            commits.end(),
            passedAt == null ? null : Duration.ofNanos(now - passedAt),
            stream);
      }
      reports.onConfirmed(commits.transactions().size());
      if (markedAt != null) {
        markers.onPassed(markedAt);
      }
    }
  }

  /** The checkpoint goes first, or the next reader would take the slot's advance for a gap. */
  private Future<?> report(
      Checkpoint first, long position, @Nullable Duration behind, PGReplicationStream stream) {
    return confirming
        .node()
        .report(behind, first.textAt(position))
        .onSuccess(told -> stream.setFlushedLSN(LogSequenceNumber.valueOf(position)));
  }

  private void spawn(String job, Work work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (Throwable cause) {
                failure.compareAndSet(null, cause);
                markers.close();
              }
            },
            "corral-changes-" + job);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }
}
