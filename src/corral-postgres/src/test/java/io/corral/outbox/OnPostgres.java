package io.corral.outbox;

import io.corral.CorralOptions;
import io.corral.testing.PostgresServer;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;

/** A PostgreSQL for each class of tests, and a node and a database for each test. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OnPostgres {
  private final String[] settings;

  PostgresServer postgres;
  Stage stage;
  Database database;

  OnPostgres(String... settings) {
    this.settings = settings;
  }

  @BeforeEach
  final void setUp() throws IOException {
    postgres = postgres == null ? new PostgresServer(settings) : postgres;
    stage = new Stage(new CorralOptions().setNamespace("shop"));
    database = new Database(postgres, stage.vertx, "UTF8");
  }

  @AfterEach
  final void closeStage() {
    stage.close();
  }

  @AfterAll
  final void stopPostgres() throws IOException {
    postgres.close();
  }
}
