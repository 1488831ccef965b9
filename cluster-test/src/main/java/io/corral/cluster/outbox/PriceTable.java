package io.corral.cluster.outbox;

import io.corral.testing.Checkout;
import io.corral.testing.Ports;
import io.corral.testing.PostgresServer;
import io.corral.testing.Processes;
import io.corral.testing.Psql;
import io.corral.testing.Wait;
import io.vertx.core.Vertx;

/** Prices in PostgreSQL with the shipped outbox and trigger, and an origin that queries them. */
public final class PriceTable implements AutoCloseable {
  /** How many the chaos runs have. */
  public static final int PRODUCTS = 16;

  private final Vertx vertx = Vertx.vertx();
  private final PostgresServer postgres;
  private volatile Psql origin;
  private final int originPort = Ports.free();

  public PriceTable(Processes processes) {
    this(processes, PRODUCTS, "--fsync=off", "--wal_level=logical");
  }

  /** The products have the ids 1 to {@code products}, and every price starts at 0. */
  public PriceTable(Processes processes, int products, String... postgresArguments) {
    postgres = new PostgresServer(processes, postgresArguments);
    origin = postgres.psql();
    origin.run(
        """
        CREATE TABLE products (id int PRIMARY KEY, price int);
        INSERT INTO products SELECT generate_series(1, %d), 0;
        \\i '%s'
        \\i '%s'"""
            .formatted(
                products,
                Checkout.resolve("conf/outbox.sql"),
                Checkout.resolve("conf/outbox-trigger.sql")));
    Wait.result(
        vertx
            .createHttpServer()
            .requestHandler(new PriceOrigin(vertx, () -> origin))
            .listen(originPort, Ports.LOOPBACK));
  }

  public PostgresServer postgres() {
    return postgres;
  }

  /** Starts the server after it has ended, and gives the origin a new session. */
  public void startAgain() {
    origin.close();
    postgres.start();
    origin = postgres.psql();
  }

  public int originPort() {
    return originPort;
  }

  Vertx vertx() {
    return vertx;
  }

  @Override
  public void close() {
    origin.close();
    postgres.close();
    Wait.result(vertx.close());
  }
}
