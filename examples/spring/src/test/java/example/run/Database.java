package example.run;

import io.corral.testing.Checkout;
import io.corral.testing.PostgresServer;
import io.corral.testing.Processes;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Supplier;

/** The shop's PostgreSQL. It counts the queries for products, and can slow or hold them. */
final class Database {
  /** A view takes the table's place. A query has its snapshot by the time that it waits here. */
  private static final String WATCH =
      """
      CREATE SEQUENCE queries;
      SELECT nextval('queries');
      CREATE TABLE delay AS SELECT 0.0 AS seconds;
      CREATE FUNCTION watch() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
        IF current_query() LIKE 'SELECT%' THEN
          PERFORM nextval('queries'), pg_advisory_xact_lock_shared(1), pg_sleep(seconds) FROM delay;
        END IF;
        RETURN true;
      END $$;
      ALTER TABLE products RENAME TO stored;
      CREATE VIEW products AS SELECT * FROM stored WHERE (SELECT watch());
      """;

  private final PostgresServer server;
  private final Psql session;

  Database(Processes run) throws IOException {
    server = new PostgresServer(run, "-F");
    session = server.psql();
    session.run(Files.readString(Checkout.resolve("examples/spring/schema.sql")) + WATCH);
  }

  List<String> properties() {
    return List.of(
        "--spring.datasource.url=jdbc:postgresql://127.0.0.1:" + server.port() + "/postgres",
        "--spring.datasource.password=" + server.password());
  }

  /** Makes each query take so long during the action, and returns how many there were. */
  long countQueries(int millis, Runnable action) {
    session.run("UPDATE delay SET seconds = " + millis + " / 1000.0;");
    long before = queries();
    action.run();
    session.run("UPDATE delay SET seconds = 0;");
    return queries() - before;
  }

  /** Starts a read, and holds its query until the other action has ended. */
  <T> T overtake(Supplier<T> read, Runnable meanwhile) {
    session.run("SELECT pg_advisory_lock(1);");
    T started = read.get();
    Wait.until(
        "a query waits",
        () ->
            !session
                .run("SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND NOT granted;")
                .isEmpty());
    meanwhile.run();
    session.run("SELECT pg_advisory_unlock(1);");
    return started;
  }

  private long queries() {
    return Long.parseLong(session.run("SELECT last_value FROM queries;"));
  }
}
