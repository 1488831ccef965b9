package io.corral.outbox;

import static io.corral.outbox.Database.insertOf;
import static io.corral.outbox.Database.row;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.testing.Await;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code conf/outbox.sql} does to writers, and to the tables of the released version. */
@Tag("slow")
class OutboxSchemaTest extends OnPostgres {
  private static final Path RELEASED =
      Path.of("src/corral-postgres/src/test/resources/io/corral/outbox/released-outbox.sql");
  private static final String ROWS = "SELECT o::text FROM corral_outbox AS o ORDER BY id";

  OutboxSchemaTest() {
    // A commit that asks for the standby, of which there is none, stays under way.
    super(
        "--max_prepared_transactions=2",
        "--synchronous_standby_names=absent",
        "--synchronous_commit=local");
  }

  @Test
  void writerDoesNotQueueBehindAnothersCommit() throws IOException {
    addProducts();
    stage.deploy(database.options());
    stage.outdate("2");

    whileACommitIsUnderWay(
        () -> {
          database.run("SET lock_timeout = '100ms'; INSERT INTO products VALUES (2)");
          database.awaitDrained();
          assertThat(stage.read("2")).isEqualTo("new");
        });
  }

  @Test
  void preparedTransactionIsRelayedOnceItCommitsAndHoldsUpNoOther() throws IOException {
    addProducts();
    stage.deploy(database.options());
    stage.outdate("1", "2", "3");

    database.run("BEGIN; INSERT INTO products VALUES (1); PREPARE TRANSACTION 'kept'");
    database.run("BEGIN; INSERT INTO products VALUES (2); PREPARE TRANSACTION 'undone'");
    database.run("INSERT INTO products VALUES (3)");
    database.awaitDrained();
    assertThat(stage.read("3")).isEqualTo("new");
    assertThat(stage.read("1")).isEqualTo("old");

    database.run("ROLLBACK PREPARED 'undone'");
    database.run("COMMIT PREPARED 'kept'");
    database.awaitDrained();
    assertThat(stage.read("1")).isEqualTo("new");
    assertThat(stage.read("2")).isEqualTo("old");
  }

  @Test
  void releasedTablesAreRelayedAsTheyAreAndWhileTheyAreUpgraded() throws IOException {
    goBackToReleased();
    stage.outdate("waiting", "1", "2");
    database.insert(row("waiting"));

    stage.deploy(database.options());
    database.run("INSERT INTO products VALUES (1)");
    database.awaitDrained();
    database.install("public");
    database.run("INSERT INTO products VALUES (2)");
    database.awaitDrained();

    assertThat(List.of("waiting", "1", "2")).map(stage::read).containsOnly("new");
  }

  @Test
  void upgradeKeepsEveryRowAndTheOwnerAndFreesTheWriters() throws IOException {
    goBackToReleased();
    stage.outdate("1", "2");
    database.run(
        """
        INSERT INTO corral_outbox_owner VALUES ('shop');
        INSERT INTO corral_outbox (invalidation, set_aside_because) VALUES ('{', 'it ends too early');
        INSERT INTO products VALUES (1)
        """);
    String twoPhase = "BEGIN; INSERT INTO products VALUES (2); PREPARE TRANSACTION 'edit'";
    assertThatThrownBy(() -> database.run(twoPhase)).hasMessageContaining("NOTIFY");
    whileACommitIsUnderWay(
        () ->
            assertThatThrownBy(() -> database.run("SET lock_timeout = '100ms';" + insertOf("a")))
                .hasMessageContaining("lock timeout"));
    List<String> rows = database.column(ROWS);

    database.install("public");

    assertThat(database.column(ROWS)).hasSize(3).isEqualTo(rows);
    assertThat(database.column("SELECT namespace FROM corral_outbox_owner")).containsOnly("shop");
    database.run(twoPhase);
    database.run("COMMIT PREPARED 'edit'");
    stage.deploy(database.options());
    database.awaitDrained();
    assertThat(List.of("1", "2")).map(stage::read).containsOnly("new");
  }

  @Test
  void upgradeLeavesTheOutboxOfAnotherSchemaInTheSearchPathAlone() throws IOException {
    goBackToReleased();

    database.run("CREATE SCHEMA \"Blog\"; SET search_path = \"Blog\", public");
    database.run(Files.readString(Path.of("conf/outbox.sql")));
    database.run(Files.readString(RELEASED));
    database.run(Files.readString(Path.of("conf/outbox.sql")).repeat(2));

    assertThat(
            database.column(
                "SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname = 'corral_outbox_notify'"))
        .containsExactly("public.corral_outbox");
  }

  @Test
  void runningTheFileAgainNeverHoldsUpWritersForLong() throws IOException {
    String file = Files.readString(Path.of("conf/outbox.sql"));
    addProducts();
    database.run("BEGIN; INSERT INTO products VALUES (1); PREPARE TRANSACTION 'open'");
    database.run(file);
    database.run("ROLLBACK PREPARED 'open'");

    database.run("DROP TABLE products");
    goBackToReleased();
    database.run("BEGIN; SELECT FROM corral_outbox; PREPARE TRANSACTION 'backup'");
    try {
      assertThatThrownBy(() -> database.run(file)).hasStackTraceContaining("lock timeout");
    } finally {
      database.run("ROLLBACK PREPARED 'backup'");
    }
  }

  private void goBackToReleased() throws IOException {
    database.run("DROP TABLE corral_outbox, corral_outbox_owner");
    database.install("public", RELEASED);
    addProducts();
  }

  private void addProducts() throws IOException {
    database.run("CREATE TABLE products (id int PRIMARY KEY)");
    database.run(Files.readString(Path.of("conf/outbox-trigger.sql")));
  }

  private void whileACommitIsUnderWay(Runnable meanwhile) {
    String stuck = " FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    Future<?> commit =
        database
            .connect()
            .query("SET synchronous_commit = on; INSERT INTO products VALUES (100)")
            .execute();
    Await.until(() -> assertThat(database.column("SELECT pid" + stuck)).hasSize(1));
    try {
      meanwhile.run();
    } finally {
      database.run("SELECT pg_cancel_backend(pid)" + stuck);
      result(commit);
    }
  }
}
