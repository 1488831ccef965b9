package io.corral.changes;

import static java.util.Objects.requireNonNull;

import io.corral.impl.postgres.JdbcTls;
import io.corral.impl.postgres.PostgresUrl;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.jdbc.PgConnection;

/** One connection to PostgreSQL. Its calls block, and each statement is a transaction. */
final class JdbcLink implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  // The server gives up before the client does. A marker must reach the disk, since only then is it
  // decoded, and must not wait for a standby.
  private static final String FOR_QUERIES =
      """
      SET statement_timeout = '8s';
      SET lock_timeout = '2s';
      SET synchronous_commit = local;
      SET default_transaction_isolation = 'read committed';
      SET default_transaction_read_only = off;
      SET jit = off
      """;

  // Columns arrive as text in this session's formats. The driver has set DateStyle to ISO. The
  // timeout is what frees the slot of a reader that is frozen or cut off.
  private static final String FOR_REPLICATION =
      """
      SET TimeZone = 'UTC';
      SET IntervalStyle = postgres;
      SET bytea_output = hex;
      SET extra_float_digits = 1;
      SET wal_sender_timeout = '3s'
      """;

  /** Makes something of a result's current row. */
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final PgConnection connection;
  private final int pid;

  private JdbcLink(ChangeOptions options, Properties properties, String settings)
      throws SQLException {
    PostgresUrl url = PostgresUrl.parse(requireNonNull(options.getUrl()));
    set(properties, "user", options.getUser());
    // Even an empty one, or the driver would look in .pgpass.
    set(properties, "password", options.getPassword() == null ? "" : options.getPassword());
    set(properties, "ApplicationName", "corral-changes");
    set(properties, "assumeMinServerVersion", "14");
    set(properties, "connectTimeout", "3");
    set(properties, "socketTimeout", "" + PATIENCE.toSeconds());
    set(properties, "gssEncMode", "disable");
    set(properties, "sslmode", options.isTls() ? "verify-full" : "disable");
    set(properties, "sslfactory", JdbcTls.class.getName());
    set(properties, "caFile", options.getCaFile());
    set(properties, "certFile", options.getCertFile());
    set(properties, "keyFile", options.getKeyFile());
    this.connection =
        (PgConnection) requireNonNull(new Driver().connect("jdbc:" + url, properties));
    this.pid = connection.getBackendPID();
    try {
      run(settings);
    } catch (SQLException e) {
      abort();
      throw e;
    }
  }

  static JdbcLink forQueries(ChangeOptions options) throws SQLException {
    return new JdbcLink(options, new Properties(), FOR_QUERIES);
  }

  static JdbcLink forReplication(ChangeOptions options) throws SQLException {
    Properties properties = new Properties();
    set(properties, "replication", "database");
    set(properties, "preferQueryMode", "simple");
    return new JdbcLink(options, properties, FOR_REPLICATION);
  }

  /** A name as SQL has it. */
  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static List<String> texts(ResultSet row, String column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }

  PgConnection connection() {
    return connection;
  }

  /** That of the server's process for it. */
  int pid() {
    return pid;
  }

  void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  <T> List<T> rows(String sql, RowReader<T> reader, Object... arguments) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, arguments[i]);
      }
      List<T> all = new ArrayList<>();
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          all.add(reader.read(result));
        }
      }
      return all;
    }
  }

  /** The first column of a query's one row. */
  String value(String sql, Object... arguments) throws SQLException {
    return rows(sql, row -> row.getString(1), arguments).get(0);
  }

  /** Gives all later statements this long instead. */
  void allow(Duration time) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, (int) time.plus(PATIENCE).toMillis());
    run("SET statement_timeout = %1$d; SET lock_timeout = %1$d".formatted(time.toMillis()));
  }

  void restoreTimeout() throws SQLException {
    connection.setNetworkTimeout(Runnable::run, (int) PATIENCE.toMillis());
  }

  /** Any thread may call it. A call that is waiting for the server then fails. */
  void abort() {
    connection.getQueryExecutor().abort();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private static void set(Properties properties, String name, @Nullable String value) {
    if (value != null) {
      properties.setProperty(name, value);
    }
  }
}
