package io.corral.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.Corral;
import io.corral.spi.RunningNode;
import io.corral.testing.Authority;
import io.corral.testing.Await;
import io.corral.testing.Certificates;
import io.vertx.core.DeploymentOptions;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The stream sets itself up, or says exactly what to do, and harms no table. */
@Tag("slow")
class SettingUpTest extends OnAStream {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "CREATE TABLE t (id int, n int) | public.t has no primary key, so publishing it would make every UPDATE",
        "CREATE TABLE t (id int PRIMARY KEY DEFERRABLE, n int) | it has no replica identity",
        "CREATE TABLE t (id int PRIMARY KEY, n int); CREATE TABLE u () INHERITS (t) | public.u has no primary key",
        "CREATE TABLE t (id int, n int) PARTITION BY HASH (id) | public.t has no primary key",
        "CREATE TABLE t (id int PRIMARY KEY, n int) | old values of id, n; run ALTER TABLE public.t REPLICA IDENTITY FULL;",
        "CREATE TABLE t (id int PRIMARY KEY, n int GENERATED ALWAYS AS (id) STORED) | no column \"n\", or that is a generated one",
        "CREATE UNLOGGED TABLE t (id int PRIMARY KEY, n int) | run ALTER TABLE public.t SET LOGGED;",
        "CREATE VIEW t AS SELECT 1 AS id | public.t is a view",
        "CREATE TABLE \"T\" (id int PRIMARY KEY) | there is no such table"
      })
  void tableThatCannotBeFollowedIsRefusedByNameAndNothingIsPublished(String table, String why) {
    asOwner(table);

    assertThat(refusal(alone(), ofProducts().addTable("t", new TableMapping().addBy("n"))))
        .startsWith("table t cannot be followed: ")
        .contains(why);
    assertThat(run("SELECT pubname FROM pg_publication")).isNull();
  }

  /** PostgreSQL 18 would fail the update if the table were published. */
  @Test
  void generatedColumnInAFullIdentityNeverFailsAnUpdate() {
    asOwner("ALTER TABLE products ADD gross int GENERATED ALWAYS AS (2 * price) STORED");

    if (Integer.parseInt(run("SHOW server_version_num")) >= 180_000) {
      assertThat(refusal(alone(), ofProducts())).contains("USING INDEX", "generated column");
    } else {
      following(ofProducts());
    }

    assertThat(run("UPDATE products SET price = 35 WHERE id = 1 RETURNING gross")).isEqualTo("70");
  }

  @Test
  void indexThatHasTheColumnsServesAsTheIdentity() {
    asOwner(
        """
        ALTER TABLE products ALTER category_id SET NOT NULL;
        CREATE UNIQUE INDEX identity ON products (category_id, id);
        ALTER TABLE products REPLICA IDENTITY USING INDEX identity
        """);
    Corral node = following(ofProducts());
    var prices = prices(node);
    read(prices, "1");
    read(prices, "2");

    run("UPDATE products SET price = 35 WHERE id = 1");
    pass(node);

    assertThat(read(prices, "1")).isEqualTo("35");
    read(prices, "2");
    assertThat(loads("product", "2")).isOne();
  }

  @Test
  void roleWithoutRightsIsGivenTheStatementsThatItNeeds() {
    run("ALTER TABLE products OWNER TO postgres; ALTER ROLE " + name + " NOREPLICATION");
    Corral node = alone();

    for (String begins : new String[] {"ALTER ROLE", "CREATE PUBLICATION"}) {
      String refusal = refusal(node, ofProducts());
      run(refusal.substring(refusal.indexOf(begins)));
    }
    deploy(node, ofProducts());

    pass(node);
    assertThat(run("SELECT tablename FROM pg_publication_tables")).isEqualTo("products");
    assertThat(log.lines()).anyMatch(line -> line.contains("SET max_slot_wal_keep_size"));
    assertThatThrownBy(() -> ChangeStream.removeSlot(ofProducts(), name))
        .hasMessageContaining("a node is reading the slot");
  }

  @Test
  void tableThatLosesItsIdentityLeavesThePublicationAndComesBack() {
    Corral node = following(ofProducts());
    var prices = prices(node);
    read(prices, "1");

    run("ALTER TABLE products REPLICA IDENTITY NOTHING");
    Await.until(() -> assertThat(stateOf(node).getString("trouble")).contains("table products"));
    run("UPDATE products SET price = 35 WHERE id = 1");
    run("ALTER TABLE products REPLICA IDENTITY FULL");

    passInTheEnd(node);
    assertThat(read(prices, "1")).isEqualTo("35");
    assertThat(stateOf(node).getMap()).doesNotContainKey("trouble");
  }

  @Test
  void roleThatOwnsNothingIsToldAheadOfARolloutAndOfWritersThatFail() {
    run("ALTER TABLE products OWNER TO postgres; CREATE TABLE brands (id int PRIMARY KEY)");
    run("CREATE PUBLICATION " + slot() + " FOR TABLE products");
    List<Corral> nodes = nodes(2);
    deploy(nodes.get(0), ofProducts());
    ChangeOptions more = ofProducts().addTable("brands", new TableMapping());

    String refusal = refusal(nodes.get(1), more);
    run(refusal.substring(refusal.indexOf("ALTER PUBLICATION")));
    deploy(nodes.get(1), more);
    Corral old = nodes.get(0);
    passInTheEnd(old);
    var prices = prices(old);
    read(prices, "1");
    run("INSERT INTO brands VALUES (7)");
    pass(old);
    read(prices, "1");
    assertThat(loads("product", "1")).isOne();

    run("ALTER TABLE products REPLICA IDENTITY NOTHING");
    Await.until(
        () ->
            assertThat(stateOf(old).getString("trouble"))
                .contains(
                    "every UPDATE and DELETE on it fails", "DROP TABLE ONLY public.products;"));
  }

  @Test
  void newPartitionWithoutItsIdentityIsNamedAndStopsNothing() {
    asOwner(
        """
        CREATE TABLE sales (id int, year int, shop int, PRIMARY KEY (id, year)) PARTITION BY LIST (year);
        CREATE TABLE early PARTITION OF sales FOR VALUES IN (1);
        ALTER TABLE early REPLICA IDENTITY FULL
        """);
    Corral node = following(options().addTable("sales", new TableMapping().addBy("shop")));
    var shops =
        cache(
            node,
            "shop",
            (id, load) -> {
              load.tag("sales:id=" + id);
              return "SELECT shop FROM sales WHERE id = " + id;
            });

    asOwner("CREATE TABLE late PARTITION OF sales FOR VALUES IN (2); DROP TABLE early");
    pass(node);
    read(shops, "1");
    read(shops, "2");
    run("INSERT INTO sales VALUES (1, 2, 7)");
    pass(node);
    assertThat(read(shops, "1")).isEqualTo("7");
    read(shops, "2");
    assertThat(loads("shop", "2")).isOne();

    run("UPDATE sales SET shop = 8");
    pass(node);
    assertThat(read(shops, "1")).isEqualTo("8");
    assertThat(stateOf(node).getString("advice"))
        .endsWith("run ALTER TABLE public.late REPLICA IDENTITY FULL;");
  }

  @Test
  void instancesShareOneConnectionAndASecondDeploymentIsRefused() {
    Corral node = alone();
    Await.result(
        RunningNode.of(node)
            .vertx()
            .deployVerticle(
                () -> new ChangeStream(ofProducts()), new DeploymentOptions().setInstances(3)));

    passInTheEnd(node);
    assertThat(refusal(node, ofProducts())).contains("already");
    Await.until(
        () ->
            assertThat(run("SELECT count(*) FROM pg_stat_activity WHERE usename = '" + name + "'"))
                .isEqualTo("2"));
  }

  @Test
  void wrongPasswordDatabaseOrSlotStopsTheStart() {
    Corral node = alone();
    run("SELECT pg_create_physical_replication_slot('taken')::text");

    assertThat(refusal(node, ofProducts().setPassword("wrong"))).contains("authentication failed");
    assertThat(refusal(node, ofProducts().setUrl(options().getUrl() + "x")))
        .contains("does not exist");
    assertThat(refusal(node, ofProducts().setSlot("taken")))
        .contains("slot taken belongs to another");
    assertThat(refusal(node, ofProducts().setTls(true))).contains("SSL");
  }

  @Test
  void serverThatIsUnfitStopsTheStartAndOneThatIsDownDoesNot() {
    Corral node = alone();
    try {
      run(
          "SELECT count(pg_drop_replication_slot(slot_name)) FROM pg_replication_slots WHERE NOT active");
      postgres.crash();
      postgres.start("--wal_level=replica");
      assertThat(refusal(node, ofProducts())).contains("run ALTER SYSTEM SET wal_level = logical;");

      postgres.crash();
      postgres.start("--synchronous_standby_names=*");
      assertThat(refusal(node, ofProducts())).contains("synchronous_standby_names has *");

      postgres.crash();
      deploy(node, ofProducts());
    } finally {
      postgres.crash();
      postgres.start();
    }
    passInTheEnd(node);
  }

  @Test
  void tlsChecksTheServerAndShowsTheClientsCertificate(@TempDir Path directory) throws Exception {
    Authority authority = new Authority(directory);
    Certificates own = authority.issue("postgres", "");
    postgres.crash();
    postgres.start(own, authority.caFile());
    try {
      Corral node = alone();
      ChangeOptions trusting = ofProducts().setTls(true).setCaFile("" + authority.caFile());
      String otherName = trusting.getUrl().replace("127.0.0.1", "localhost");

      assertThat(refusal(node, ofProducts().setTls(true))).contains("not trusted");
      assertThat(refusal(node, new ChangeOptions(trusting).setUrl(otherName)))
          .contains("localhost");
      assertThat(refusal(node, new ChangeOptions(trusting).setCaFile("none.pem")))
          .contains("none.pem");
      deploy(node, trusting.setCertFile("" + own.certFile()).setKeyFile("" + own.keyFile()));

      pass(node);
      assertThat(run("SELECT client_dn FROM pg_stat_ssl JOIN pg_stat_replication USING (pid)"))
          .isEqualTo("/CN=postgres");
    } finally {
      postgres.crash();
      postgres.start();
    }
  }
}
