package io.corral.cluster.bench.changes;

import io.corral.testing.Ports;
import io.corral.testing.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Connections of this JVM, which has no {@code psql} between it and the server. */
final class Jdbc {
  private Jdbc() {}

  static Connection forWriting(PostgresServer server) throws SQLException {
    Connection connection = connect(server, "");
    connection.setAutoCommit(false);
    return connection;
  }

  static Connection forReplication(PostgresServer server) throws SQLException {
    return connect(
        server, "?replication=database&preferQueryMode=simple&assumeMinServerVersion=14");
  }

  static void run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static Connection connect(PostgresServer server, String options) throws SQLException {
    String url = "jdbc:postgresql://" + Ports.LOOPBACK + ":" + server.port() + "/postgres";
    return DriverManager.getConnection(url + options, "postgres", server.password());
  }
}
