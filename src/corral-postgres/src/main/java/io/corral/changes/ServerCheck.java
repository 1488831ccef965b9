package io.corral.changes;

import java.sql.SQLException;

/** Refuses a server that cannot be followed, or that following would harm. */
final class ServerCheck {
  private static final int OLDEST = 140_000;
  private static final String SETTINGS =
      """
      SELECT current_setting('server_version_num')::int, current_setting('server_version'),
        pg_is_in_recovery(), current_setting('wal_level'), current_setting('synchronous_standby_names')
      """;

  private ServerCheck() {}

  static void run(JdbcLink link) throws SQLException {
    link.rows(
        SETTINGS,
        row -> {
          refuseIf(
              row.getInt(1) < OLDEST,
              "it needs PostgreSQL 14 or later, and this is " + row.getString(2));
          refuseIf(row.getBoolean(3), "the server is a standby; give the primary's url");
          refuseIf(
              !row.getString(4).equals("logical"),
              "the server's wal_level is "
                  + row.getString(4)
                  + "; run ALTER SYSTEM SET wal_level = logical; and restart it");
          // A commit would wait for this reader, which waits for the commit to be visible.
          refuseIf(
              row.getString(5).contains("*"),
              "the server's synchronous_standby_names has *, so it would take the stream for a"
                  + " standby, and commits would wait for it; list the standbys by name");
          return true;
        });
  }

  /** Opens the connection that reads the slot. */
  static JdbcLink replicate(ChangeOptions options) throws SQLException {
    try {
      return JdbcLink.forReplication(options);
    } catch (SQLException e) {
      refuseIf(
          Unfit.isForbidden(e),
          "the role may not read a slot; as a superuser, run ALTER ROLE %s REPLICATION;"
              .formatted(JdbcLink.quote(String.valueOf(options.getUser()))));
      throw e;
    }
  }

  private static void refuseIf(boolean fault, String message) throws Unfit {
    if (fault) {
      throw new Unfit(message);
    }
  }
}
