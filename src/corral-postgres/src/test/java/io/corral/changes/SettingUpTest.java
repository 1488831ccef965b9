package io.corral.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.Corral;
import io.corral.testing.Authority;
import io.corral.testing.Await;
import io.corral.testing.Certificates;
import java.nio.file.Path;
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
