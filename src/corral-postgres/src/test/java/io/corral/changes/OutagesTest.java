package io.corral.changes;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.ErrorCode;
import io.corral.spi.RunningNode;
import io.corral.testing.Await;
import io.corral.testing.Listener;
import io.corral.testing.PostgresServer;
import io.corral.testing.Psql;
import io.corral.testing.Relay;
import io.vertx.pgclient.PgConnection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No change is lost when the reader, Redis, PostgreSQL or the slot is. */
@Tag("slow")
class OutagesTest extends OnAStream {
  private static final String EDIT = "UPDATE products SET price = 35 WHERE id = 1";

  @Test
  void anotherNodeGoesOnWhereTheReaderStoppedAndAThirdPassesBarriers() {
    List<Corral> nodes = nodes(3);
    String first = deploy(nodes.get(0), ofProducts());
    pass(nodes.get(0));
    deploy(nodes.get(1), ofProducts());
    CorralCache<String> prices = prices(nodes.get(2));
    read(prices, "1");
    read(prices, "2");
    assertThat(stateOf(nodes.get(1)).getMap())
        .containsEntry("reading", false)
        .containsKey("walBytes");

    undeploy(nodes.get(0), first);
    run(EDIT);
    pass(nodes.get(2));

    assertThat(read(prices, "1")).isEqualTo("35");
    read(prices, "2");
    assertThat(loads("product", "2")).isOne();
    assertThat(stateOf(nodes.get(1)).getBoolean("reading")).isTrue();
  }

  @Test
  void slotStaysBeforeAChangeThatCannotBeConfirmed() {
    Corral node = nodes(1).get(0);
    deploy(node, ofProducts());
    pass(node);
    CorralCache<String> prices = prices(node);
    read(prices, "1");

    cluster.redis().freeze();
    run(EDIT);
    String edited = run("SELECT pg_current_wal_lsn()::text");
    Await.until(() -> assertThat(stateOf(node).getString("trouble")).isNotNull());
    assertThat(isConfirmedPast(edited)).isFalse();

    cluster.redis().thaw();
    passInTheEnd(node);
    assertThat(read(prices, "1")).isEqualTo("35");
  }

  @Test
  void readerFollowsTheAddressThoughTheOldPrimaryKeepsItsConnections() {
    AtomicInteger target = new AtomicInteger(postgres.port());
    Listener address = new Listener(0, client -> Relay.spawn(new Relay(client, target.get())::run));
    try (PostgresServer next = new PostgresServer("--wal_level=logical");
        Psql psql = next.psql()) {
      psql.run("CREATE ROLE %s LOGIN SUPERUSER PASSWORD $$%s$$;".formatted(name, PASSWORD));
      psql.run("CREATE DATABASE %s;".formatted(name));
      PgConnection moved = next.connect(vertx, name);
      result(moved.query("CREATE TABLE products (id int PRIMARY KEY)").execute());
      String url = "postgresql://%1$s@127.0.0.1:%2$d/%1$s".formatted(name, address.port());
      Corral node =
          following(
              options().setUrl(url).addTable("products", new TableMapping().addCache("product")));
      CorralCache<String> prices = prices(node);
      read(prices, "1");

      target.set(next.port());

      Await.until(
          () -> assertThat(psql.run("SELECT active FROM pg_replication_slots;")).contains("t"));
      passInTheEnd(node);
      read(prices, "1");
      assertThat(loads("product", "1")).isEqualTo(2);
    } finally {
      address.close();
    }
  }

  @Test
  void walIsStillShownWhileTheServerIsRefused() {
    Corral node = following(ofProducts());
    try {
      run("ALTER SYSTEM SET synchronous_standby_names = '*'");
      run("SELECT pg_reload_conf()");
      Await.until(() -> assertThat(stateOf(node).getString("trouble")).contains("has *"));

      run(
          "SET LOCAL synchronous_commit = local; CREATE TABLE big AS SELECT generate_series(1, 100000)");

      Await.until(() -> assertThat(stateOf(node).getLong("walBytes", 0L)).isGreaterThan(3_000_000));
    } finally {
      run("ALTER SYSTEM RESET synchronous_standby_names");
      run("SELECT pg_reload_conf()");
    }
  }

  @Test
  void slotAdvancesWhileOnlyOtherTablesChange() {
    following(ofProducts().setMaxLag(Duration.ofSeconds(1)));

    run("CREATE TABLE other AS SELECT generate_series(1, 1000)");
    String end = run("SELECT pg_current_wal_lsn()::text");

    Await.until(() -> assertThat(isConfirmedPast(end)).isTrue());
  }

  @Test
  void readerSaysThatItIsAliveWhileTheServerSaysNothing() {
    Corral node = following(ofProducts());
    String reader = ofSlot("active_pid");

    // As while it decodes a large rewrite, and for longer than it lets a silent reader keep the
    // slot.
    postgres.pause(Integer.parseInt(reader), Duration.ofSeconds(4));

    pass(node);
    assertThat(ofSlot("active_pid")).isEqualTo(reader);
  }

  @Test
  void postgresStopsAndCrashesUnderTheStreamWithNothingLostOrFlushed() {
    Corral node = following(ofProducts());
    CorralCache<String> prices = prices(node);
    read(prices, "1");
    read(prices, "2");

    postgres.stop();
    postgres.start();
    run(EDIT);
    postgres.crash();
    postgres.start();
    passInTheEnd(node);

    assertThat(read(prices, "1")).isEqualTo("35");
    read(prices, "2");
    assertThat(loads("product", "2")).isOne();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT pg_drop_replication_slot('{}')::text; EDIT",
        "EDIT; SELECT pg_replication_slot_advance('{}', pg_current_wal_lsn())::text",
        "DROP PUBLICATION {}; EDIT",
        "ALTER PUBLICATION {} SET (publish = 'insert'); EDIT",
        "ALTER PUBLICATION {} DROP TABLE products; EDIT; ALTER PUBLICATION {} ADD TABLE products",
        "ALTER TABLE products ALTER price TYPE bigint USING 35"
      })
  void whatTheSlotMissesWhileNobodyReadsIsInvalidated(String statements) {
    Corral node = alone();
    String stream = deploy(node, ofProducts());
    pass(node);
    CorralCache<String> prices = prices(node);
    read(prices, "1");
    stopReading(node, stream);

    for (String statement : statements.split("; ", -1)) {
      run(statement.replace("{}", slot()).replace("EDIT", EDIT));
    }
    deploy(node, ofProducts());
    passInTheEnd(node);

    assertThat(read(prices, "1")).isEqualTo("35");
  }

  @Test
  void slotWhoseWalIsGoneIsReplaced() {
    Corral node = alone();
    String stream = deploy(node, ofProducts());
    pass(node);
    CorralCache<String> prices = prices(node);
    read(prices, "1");
    stopReading(node, stream);
    run(EDIT);
    try {
      run("ALTER SYSTEM SET max_slot_wal_keep_size = 0");
      run("SELECT pg_reload_conf()");
      Await.until(
          () -> {
            run("UPDATE products SET notes = '' WHERE id = 3; SELECT pg_switch_wal()::text");
            run("CHECKPOINT");
            assertThat(ofSlot("wal_status")).isEqualTo("lost");
          });
    } finally {
      run("ALTER SYSTEM RESET max_slot_wal_keep_size");
      run("SELECT pg_reload_conf()");
    }

    deploy(node, ofProducts());
    passInTheEnd(node);

    assertThat(read(prices, "1")).isEqualTo("35");
  }

  @Test
  void transactionThatWroteBeforeItsTableWasMappedIsWaitedFor() {
    asOwner("CREATE TABLE brands (id int PRIMARY KEY)");
    Corral node = alone();
    ChangeOptions fewer = options().addTable("brands", new TableMapping());
    String stream = deploy(node, fewer);
    pass(node);
    stopReading(node, stream);
    CorralCache<String> prices = prices(node);
    PgConnection writer = postgres.connect(vertx, name);
    result(writer.query("BEGIN; " + EDIT).execute());

    RunningNode.of(node)
        .vertx()
        .deployVerticle(
            new ChangeStream(fewer.addTable("products", new TableMapping().addCache("product"))));
    Await.until(() -> assertThat(ofSlot("active")).isEqualTo("true"));
    String end = run("SELECT pg_current_wal_lsn()::text");
    Await.until(
        () ->
            assertThat(run("SELECT max(write_lsn) > '" + end + "' FROM pg_stat_replication"))
                .isEqualTo("true"));
    assertThat(read(prices, "1")).isEqualTo("40");
    Await.until(
        () ->
            assertThat(stateOf(node).getString("trouble")).contains("waits for the transactions"));
    result(writer.query("COMMIT").execute().eventually(writer::close));
    pass(node);

    assertThat(read(prices, "1")).isEqualTo("35");
  }

  @Test
  void deadStreamBoundsStalenessOnEveryNodeUntilItIsRemoved() throws SQLException {
    List<Corral> nodes = nodes(2);
    ChangeOptions options = ofProducts().setMaxLag(Duration.ofSeconds(1));
    String stream = deploy(nodes.get(0), options);
    pass(nodes.get(1));
    CacheOptions resilient = new CacheOptions(LONG_LIVED).setStaleIfError(Duration.ofHours(1));
    CorralCache<String> prices =
        cache(
            nodes.get(1),
            "product",
            resilient,
            (id, load) -> "SELECT price FROM products WHERE id = " + id);
    read(prices, "1");
    stopReading(nodes.get(0), stream);

    run(EDIT);
    Await.until(() -> assertThat(read(prices, "1")).isEqualTo("35"));

    run("ALTER TABLE products RENAME TO away");
    Await.until(() -> assertThat(result(prices.getEntry("1")).stale()).isTrue());
    assertThat(read(prices, "1")).isEqualTo("35");

    assertThat(ChangeStream.removeSlot(options, name)).isTrue();
    result(RunningNode.of(nodes.get(0)).forgetSource(slot()));
    assertThat(ofSlot("slot_name")).isNull();
    assertThat(run("SELECT pubname FROM pg_publication")).isNull();
    Await.until(
        () -> assertThat(result(nodes.get(1).status()).getMap()).doesNotContainKey("changes"));
    Await.failure(nodes.get(1).barrier(), ErrorCode.UNCONFIRMED);
  }

  private void stopReading(Corral node, String stream) {
    undeploy(node, stream);
    Await.until(() -> assertThat(ofSlot("active")).isEqualTo("false"));
  }

  private boolean isConfirmedPast(String position) {
    return ofSlot("confirmed_flush_lsn >= '" + position + "'").equals("true");
  }

  private String ofSlot(String column) {
    return run(
        "SELECT %s FROM pg_replication_slots WHERE slot_name = '%s'".formatted(column, slot()));
  }
}
