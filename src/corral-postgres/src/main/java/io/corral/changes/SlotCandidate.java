package io.corral.changes;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.corral.Corral;
import io.corral.Invalidation;
import io.corral.changes.ReplicationSlot.SlotState;
import io.corral.spi.ChangeSource;
import io.corral.spi.RunningNode;
import io.vertx.core.Future;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in a stream: on a thread of its own, it takes a turn whenever the slot is free.
 */
final class SlotCandidate implements ChangeSource {
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);
  private static final int START_SECONDS = 10;
  private static final int STOP_SECONDS = 2;

  /** Another node was quicker to make or take the publication or the slot. */
  private static final Set<String> OVERTAKEN = Set.of("42710", "23505", "55006");

  private final Corral corral;
  private final ChangeOptions options;
  private final Map<String, TableMapping> mappings;
  private final String name;
  private final StreamReports reports;
  private final Thread thread = new Thread(this::run, "corral-changes");
  private final CompletableFuture<@Nullable Void> started = new CompletableFuture<>();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private volatile @Nullable JdbcLink queries;
  private volatile @Nullable JdbcLink replication;
  private volatile @Nullable ReadingTurn turn;
  private volatile boolean stopped;

  SlotCandidate(Corral corral, ChangeOptions options) {
    RunningNode node = RunningNode.of(corral);
    this.corral = corral;
    this.options = options;
    this.mappings = options.getTables();
    this.name = options.slotIn(node.namespace());
    this.reports = new StreamReports(node, name, options, () -> started.complete(null));
  }

  /**
   * Ends once the stream is read, here or elsewhere, or cannot be just now. It fails only for what
   * waiting cannot mend.
   */
  CompletableFuture<@Nullable Void> start() {
    thread.setDaemon(true);
    thread.start();
    return started.completeOnTimeout(null, START_SECONDS, SECONDS);
  }

  CompletableFuture<@Nullable Void> stop() {
    stopped = true;
    thread.interrupt();
    // Now, and not when a connection attempt has ended: by then its meters may be another's.
    reports.close();
    // Closing a socket can block, and the caller is an event loop.
    Thread closer = new Thread(this::disconnect, "corral-changes-stop");
    closer.setDaemon(true);
    closer.start();
    return ended.completeOnTimeout(null, STOP_SECONDS, SECONDS);
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Duration maxLag() {
    return options.getMaxLag();
  }

  @Override
  public Invalidation dependents() {
    Invalidation all = new Invalidation();
    mappings.forEach((table, mapping) -> MappedTable.addAll(table, mapping.getCaches(), all));
    return all;
  }

  @Override
  public Set<String> parts() {
    Set<String> parts = new HashSet<>(mappings.keySet());
    mappings.forEach(
        (table, mapping) -> {
          mapping.getCaches().forEach(cache -> parts.add(table + " in " + cache));
          mapping.getBy().forEach(column -> parts.add(table + " by " + column));
        });
    return parts;
  }

  @Override
  public Future<Void> barrier() {
    ReadingTurn current = turn;
    return current == null ? Future.failedFuture("another node is the reader") : current.barrier();
  }

  private void run() {
    try (Attachment node = RunningNode.of(corral).attach(this)) {
      while (!stopped) {
        try {
          serve(node);
        } catch (Throwable failure) {
          onFailure(
              failure instanceof ExecutionException && failure.getCause() != null
                  ? failure.getCause()
                  : failure);
        }
        disconnect();
        // Long enough for a node that stands by to go first.
        Thread.sleep(2 * BETWEEN_LOOKS.toMillis());
      }
    } catch (InterruptedException stopping) {
      // Only stop() does that.
    } finally {
      disconnect();
      reports.close();
      ended.complete(null);
    }
  }

  /** Until something fails. */
  private void serve(Attachment node) throws Throwable {
    JdbcLink link = connect();
    ReplicationSlot slot = new ReplicationSlot(link, name);
    // First, since a stream that is refused is the one whose WAL piles up.
    SlotState first = null;
    try {
      first = slot.look();
    } finally {
      reports.onSlot(first);
      // Its refusal says more than a standby's failure to show a slot.
      ServerCheck.run(link);
    }
    // A node that stands by shows its faults now, and not when it is needed.
    List<MappedTable> tables = check(link);
    ServerCheck.replicate(options).close();
    new Publication(link, name).rehearse(tables);
    while (!stopped) {
      SlotState state = slot.look();
      if (state == null || state.reader() == 0) {
        takeATurn(node, slot, state);
      } else {
        reports.onStandingBy(state);
        Thread.sleep(BETWEEN_LOOKS.toMillis());
      }
    }
  }

  private JdbcLink connect() throws SQLException {
    try {
      JdbcLink link = JdbcLink.forQueries(options);
      queries = link;
      return link;
    } catch (SQLException e) {
      reports.onSlot(null);
      throw e;
    }
  }

  private List<MappedTable> check(JdbcLink link) throws SQLException {
    List<MappedTable> tables = Tables.look(link, mappings);
    Publication publication = new Publication(link, name);
    publication.spare(tables);
    Publication.Published now = publication.look();
    for (MappedTable table : tables) {
      table.check(now == null ? Set.of() : now.tables());
    }
    reports.onAdvice(
        tables.stream().map(MappedTable::advice).filter(Objects::nonNull).findFirst().orElse(null));
    return tables;
  }

  private void takeATurn(Attachment node, ReplicationSlot slot, @Nullable SlotState state)
      throws Throwable {
    JdbcLink link = slot.link();
    Publication publication = new Publication(link, name);
    ServerCheck.run(link);
    List<MappedTable> tables = check(link);
    // Before the slot, which reads each change with the publication as it was at the time.
    ReadingTurn.Outline outline = new ReadingTurn.Outline(tables, publication.fit(tables));
    Checkpoint last = Checkpoint.parse(Confirming.await(node.checkpoint()));
    JdbcLink reader = ServerCheck.replicate(options);
    replication = reader;
    if (state != null && state.lost()) {
      slot.remove();
    }
    if (state == null || state.lost()) {
      reports.onWaiting("a new slot waits for the transactions that are writing, in any database");
      new ReplicationSlot(reader, name).create();
    }
    ReadingTurn mine =
        new ReadingTurn(
            slot, reader, outline, new Confirming(link, corral, node, reports), options, reports);
    turn = mine;
    try {
      mine.run(
          last,
          () -> {
            ServerCheck.run(link);
            return new ReadingTurn.Outline(Tables.look(link, mappings), publication.look());
          });
      awaitRelease(slot, reader);
    } catch (SQLException e) {
      if (ReplicationSlot.isRuinedBy(e)) {
        awaitRelease(slot, reader);
        slot.remove();
      }
      throw e;
    } finally {
      turn = null;
      reports.onTurnEnded();
    }
  }

  /** The server frees the slot a moment after the connection has closed. */
  private static void awaitRelease(ReplicationSlot slot, JdbcLink reader)
      throws SQLException, InterruptedException {
    for (int looks = 0; looks < 50; looks++) {
      SlotState state = slot.look();
      if (state == null || state.reader() != reader.pid()) {
        return;
      }
      Thread.sleep(10);
    }
  }

  private void onFailure(Throwable failure) {
    if (stopped
        || (failure instanceof SQLException error
            && OVERTAKEN.contains(String.valueOf(error.getSQLState())))) {
      return;
    }
    Unfit unfit = Unfit.of(failure);
    if (unfit != null) {
      started.completeExceptionally(unfit);
    }
    reports.onTrouble(Unfit.reason(unfit != null ? unfit : failure));
  }

  private void disconnect() {
    for (JdbcLink link : new JdbcLink[] {replication, queries}) {
      if (link != null) {
        link.abort();
      }
    }
  }
}
