package io.corral.cluster.bench.changes;

import io.corral.testing.PostgresServer;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.replication.PGReplicationStream;

/** The floor: a thread that blocks on a slot of its own, and only notes when each commit comes. */
final class BareReader implements AutoCloseable {
  private final Connection connection;
  private volatile Promise<Long> next = Promise.promise();

  /** It follows the products that the stream does, and the plain ones. */
  BareReader(PostgresServer server) throws SQLException {
    connection = Jdbc.forReplication(server);
    Jdbc.run(
        connection, "CREATE PUBLICATION bare FOR TABLE products, " + ChangeRig.PLAIN + ".products");
    Jdbc.run(
        connection, "CREATE_REPLICATION_SLOT bare TEMPORARY LOGICAL pgoutput NOEXPORT_SNAPSHOT");
    PGReplicationStream stream =
        connection
            .unwrap(PGConnection.class)
            .getReplicationAPI()
            .replicationStream()
            .logical()
            .withSlotName("bare")
            .withSlotOption("proto_version", 1)
            .withSlotOption("publication_names", "bare")
            .start();
    // The driver has set a timeout, and a read that times out ends its copy operation.
    connection.setNetworkTimeout(Runnable::run, 0);
    Thread thread = new Thread(() -> read(stream), "bare-reader");
    thread.setDaemon(true);
    thread.start();
  }

  /** Gives the time at which it sees the next commit of a product. */
  Future<Long> expect() {
    Promise<Long> seen = Promise.promise();
    next = seen;
    return seen.future();
  }

  @Override
  public void close() throws SQLException {
    connection.abort(Runnable::run);
  }

  private void read(PGReplicationStream stream) {
    try {
      // Before PostgreSQL 15, transactions of other tables come too, with no rows.
      boolean updated = false;
      for (ByteBuffer message = stream.read(); message != null; message = stream.read()) {
        byte kind = message.get();
        if (kind == 'C' && updated) {
          next.tryComplete(System.nanoTime());
        }
        updated = kind == 'U';
      }
    } catch (SQLException e) {
      next.tryFail(e);
    }
  }
}
