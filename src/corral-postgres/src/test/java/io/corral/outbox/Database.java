package io.corral.outbox;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Invalidation;
import io.corral.testing.Await;
import io.corral.testing.PostgresServer;
import io.vertx.core.Vertx;
import io.vertx.pgclient.PgConnection;
import io.vertx.sqlclient.Tuple;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One test's database, with the shipped schema, and a role that has the documented grants. */
final class Database {
  static final String PASSWORD = "p@ss: w+rd/'?%";

  private static final AtomicInteger NEXT = new AtomicInteger();

  private final PostgresServer server;
  private final Vertx vertx;
  private final String name = "shop" + NEXT.incrementAndGet();
  private PgConnection admin;

  Database(PostgresServer server, Vertx vertx, String encoding) throws IOException {
    this.server = server;
    this.vertx = vertx;
    admin = server.connect(vertx, "postgres");
    run("CREATE DATABASE " + name + " TEMPLATE template0 ENCODING '" + encoding + "'");
    run("CREATE ROLE " + name + " LOGIN PASSWORD $$" + PASSWORD + "$$");
    reconnect();
    install("public");
  }

  static String row(String key) {
    return new Invalidation().key("product", key).toJson().encode();
  }

  static String insertOf(String key) {
    return "INSERT INTO corral_outbox (invalidation) VALUES ('" + row(key) + "')";
  }

  /** Of the database, and of its role. */
  String name() {
    return name;
  }

  void install(String schema) throws IOException {
    install(schema, Path.of("conf/outbox.sql"));
  }

  void install(String schema, Path script) throws IOException {
    run("CREATE SCHEMA IF NOT EXISTS %1$s; SET search_path = %1$s".formatted(schema));
    run(Files.readString(script));
    run(
        """
        GRANT USAGE ON SCHEMA %1$s TO %2$s;
        GRANT SELECT, UPDATE, DELETE ON corral_outbox TO %2$s;
        GRANT SELECT, INSERT ON corral_outbox_owner TO %2$s;
        RESET search_path
        """
            .formatted(schema, name));
  }

  void reconnect() {
    admin.close();
    admin = connect();
  }

  PgConnection connect() {
    return server.connect(vertx, name).noticeHandler(notice -> {});
  }

  OutboxOptions options() {
    return new OutboxOptions()
        .setUrl("postgresql://" + name + "@127.0.0.1:" + server.port() + "/" + name)
        .setPassword(PASSWORD);
  }

  void run(String sql) {
    result(admin.query(sql).execute());
  }

  /** Commits these rows together. */
  void insert(String... invalidations) {
    result(
        admin
            .preparedQuery("INSERT INTO corral_outbox (invalidation) SELECT unnest($1::text[])")
            .execute(Tuple.tuple().addArrayOfString(invalidations)));
  }

  List<String> column(String query) {
    return result(admin.query(query).execute()).stream()
        .map(row -> String.valueOf(row.getValue(0)))
        .toList();
  }

  List<String> waiting() {
    return column("SELECT invalidation FROM corral_outbox WHERE set_aside_because IS NULL");
  }

  void awaitDrained() {
    Await.until(() -> assertThat(waiting()).isEmpty());
  }
}
