package io.corral.outbox;

import static io.corral.outbox.Database.row;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.PgBouncer;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Relays behind a real PgBouncer in transaction mode. */
@Tag("slow")
class OutboxPoolerTest extends OnPostgres {
  private static final String SESSION_STATE =
      """
      SELECT 'process ' || pg_backend_pid()
      UNION ALL SELECT name || ' = ' || setting FROM pg_settings
      UNION ALL SELECT 'listens to ' || pg_listening_channels()
      UNION ALL SELECT 'prepared ' || statement FROM pg_prepared_statements
      UNION ALL SELECT 'cursor ' || name FROM pg_cursors
      UNION ALL SELECT 'temporary schema ' || pg_my_temp_schema()
      UNION ALL SELECT 'lock ' || mode FROM pg_locks
        WHERE pid = pg_backend_pid() AND (locktype = 'advisory' OR relation = 'corral_outbox'::regclass)
      """;

  @TempDir Path directory;
  private PgBouncer pooler;

  @AfterEach
  void tearDown() {
    pooler.close();
  }

  @Test
  void clientThatSharesTheRelaysSessionFindsNothingOfItThere() throws IOException {
    OutboxOptions options = pooled("default_pool_size = 1");
    PgConnection neighbour = connect();
    List<String> before = stateOf(neighbour);
    assertThat(before).contains("synchronous_commit = on");

    String relay = stage.deploy(options);
    relayEveryKindOfRow();
    assertThat(stateOf(neighbour)).containsExactlyInAnyOrderElementsOf(before);

    result(stage.vertx.undeploy(relay));
    assertThat(stateOf(neighbour)).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void relaysNeedNothingOfASessionAndKeepTheirSettingsInEachTransaction() throws IOException {
    database.run(
        """
        ALTER ROLE %s SET default_transaction_isolation = serializable;
        CREATE TABLE seen (settings text);
        GRANT INSERT ON seen TO PUBLIC;
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO seen VALUES (concat_ws(', ', current_setting('transaction_isolation'),
            current_setting('statement_timeout'), current_setting('synchronous_commit')));
          RETURN NULL;
        END $$;
        CREATE TRIGGER note AFTER UPDATE OR DELETE ON corral_outbox FOR EACH ROW EXECUTE FUNCTION note()
        """
            .formatted(database.name()));
    OutboxOptions options = pooled("server_reset_query_always = 1", "server_round_robin = 1");
    stage.deploy(options);
    stage.deploy(options);

    relayEveryKindOfRow();

    assertThat(database.column("SELECT settings FROM seen"))
        .containsOnly("read committed, 4s, off");
  }

  @Test
  void whatWaitingCannotMendFailsTheDeployment() throws IOException {
    OutboxOptions options = pooled();

    assertThat(stage.refusal(new OutboxOptions(options).setPassword("hunter2")))
        .contains("authentication failed");
    assertThat(stage.refusal(new OutboxOptions(options).setUser("nobody")))
        .containsPattern("authentication failed|no such user");
    assertThat(stage.refusal(new OutboxOptions(options).setUrl(options.getUrl() + "x")))
        .containsPattern("authentication failed|no such database");
    assertThat(stage.refusal(new OutboxOptions(options).setSchema("other")))
        .contains("run conf/outbox.sql");
    assertThat(stage.refusal(new OutboxOptions(options).setTls(true))).contains("does not offer");
  }

  @Test
  void relayGoesOnAfterThePoolerHasLostItsServerSessions() throws IOException {
    stage.deploy(pooled());
    stage.outdate("a");

    database.run(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = '%s'"
            .formatted(database.name()));
    database.insert(row("a"));

    database.awaitDrained();
    assertThat(stage.read("a")).isEqualTo("new");
  }

  private void relayEveryKindOfRow() {
    stage.outdate("é");
    database.run(
        "INSERT INTO corral_outbox (invalidation) SELECT '{}' FROM generate_series(1, 1500)");
    database.insert(row("é"), "{");

    stage.awaitMeter(1501, "rows", "outcome", "relayed");
    stage.awaitMeter(1, "rows", "outcome", "set_aside");
    assertThat(stage.read("é")).isEqualTo("new");
    assertThat(stage.meter("errors", "kind", "postgres")).as("%s", stage.log.lines()).isZero();
  }

  private OutboxOptions pooled(String... settings) throws IOException {
    pooler = new PgBouncer(directory, postgres, database.name(), Database.PASSWORD, settings);
    return database
        .options()
        .setUrl("postgresql://127.0.0.1:" + pooler.port() + "/" + database.name());
  }

  /** It names no application, and so would show a name that the relay had left. */
  private PgConnection connect() {
    return result(
        PgConnection.connect(
            stage.vertx,
            new PgConnectOptions()
                .setHost("127.0.0.1")
                .setPort(pooler.port())
                .setDatabase(database.name())
                .setUser(database.name())
                .setPassword(Database.PASSWORD)
                .setProperties(Map.of())));
  }

  private static List<String> stateOf(PgConnection client) {
    return result(client.query(SESSION_STATE).execute()).stream()
        .map(row -> row.getString(0))
        .toList();
  }
}
