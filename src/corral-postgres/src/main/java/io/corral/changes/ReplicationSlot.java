package io.corral.changes;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.PGReplicationStream;

/** The replication slot. One client at a time can read it, which is all the election there is. */
record ReplicationSlot(JdbcLink link, String name) {
  /** Creating one waits for the transactions that are writing. It holds nobody up. */
  private static final Duration LONGEST_CREATION = Duration.ofMinutes(10);

  private static final int STATUS_MILLIS = 500;
  private static final String LOOK =
      """
      SELECT database = current_database() AND plugin = 'pgoutput', active_pid, wal_status = 'lost',
        confirmed_flush_lsn - '0/0', pg_current_wal_lsn() - '0/0', pg_current_wal_lsn() - restart_lsn,
        current_setting('max_slot_wal_keep_size') <> '-1'
      FROM pg_replication_slots WHERE slot_name = ?
      """;

  /**
   * A look at it.
   *
   * @param reader the server's process for the client that has it, or 0
   * @param lost whether the server has removed WAL that it needs
   * @param confirmed the position from which the next reader gets changes
   * @param end that of the server's WAL
   * @param bounded whether the server limits the WAL that a slot may hold
   */
  record SlotState(
      int reader, boolean lost, long confirmed, long end, long heldBytes, boolean bounded) {}

  /** Null if there is none. */
  @Nullable SlotState look() throws SQLException {
    List<SlotState> found =
        link.rows(
            LOOK,
            row -> {
              if (!row.getBoolean(1)) {
                throw new Unfit(
                    "the server's slot %s belongs to another database or program; set slot to another name"
                        .formatted(name));
              }
              return new SlotState(
                  row.getInt(2),
                  row.getBoolean(3),
                  row.getLong(4),
                  row.getLong(5),
                  row.getLong(6),
                  row.getBoolean(7));
            },
            name);
    return found.isEmpty() ? null : found.get(0);
  }

  /** Call it on the connection that will read it. */
  void create() throws SQLException {
    link.allow(LONGEST_CREATION);
    link.run("CREATE_REPLICATION_SLOT " + name + " LOGICAL pgoutput NOEXPORT_SNAPSHOT");
  }

  /** Takes it, and fails if another client has. */
  PGReplicationStream open() throws SQLException {
    PGReplicationStream stream =
        link.connection()
            .getReplicationAPI()
            .replicationStream()
            .logical()
            .withSlotName(name)
            .withSlotOption("proto_version", 1)
            .withSlotOption("publication_names", name)
            .withSlotOption("messages", true)
            .withStatusInterval(STATUS_MILLIS, MILLISECONDS)
            // Or the driver would confirm positions of its own accord.
            .withAutomaticFlush(false)
            .start();
    // The driver has set the status interval as the socket's timeout, which a large message
    // may outlast.
    link.restoreTimeout();
    return stream;
  }

  /** Returns whether there was one. */
  boolean remove() throws SQLException {
    SlotState state = look();
    if (state != null && state.reader != 0) {
      throw new SQLException(
          "a node is reading the slot %s; first stop the change stream on every node"
              .formatted(name));
    }
    if (state != null) {
      link.value("SELECT pg_drop_replication_slot(?)::text", name);
    }
    return state != null;
  }

  /**
   * Whether a reader's failure means that nobody can read on from there. That is so if WAL is gone,
   * or the publication did not exist at that point in it.
   */
  static boolean isRuinedBy(SQLException failure) {
    return "55000".equals(failure.getSQLState()) || "42704".equals(failure.getSQLState());
  }
}
