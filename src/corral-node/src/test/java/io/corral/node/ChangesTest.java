package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.PostgresServer;
import io.corral.testing.Psql;
import io.corral.testing.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A change stream from a node's file, through HTTP and the command line, from its start to its
 * removal.
 */
@Tag("slow")
class ChangesTest {
  private static final String NODE =
      """
      namespace: shop
      redis: %s
      failoverOverlap: 0
      http: {port: 0}
      """;
  private static final String CHANGES =
      """
      changes:
        url: %s
        password: %s
        maxLag: 1s
        tables:
          products:
      """;

  @Test
  void streamIsFollowedMissedAndRemoved(@TempDir Path directory) throws IOException {
    try (RedisServer redis = new RedisServer();
        PostgresServer postgres = new PostgresServer("--wal_level=logical");
        Psql psql = postgres.psql()) {
      psql.run("CREATE TABLE products (id int PRIMARY KEY);");
      String plain = NODE.formatted(redis.url());
      String following = plain + CHANGES.formatted(postgres.url(), postgres.password());
      String file = Files.writeString(directory.resolve("node.yaml"), following).toString();
      try (TestNode other = TestNode.start(plain)) {
        Cli corral = Cli.at(other);
        other.client().send("POST", "/v1/barrier").problem(503, "UNCONFIRMED");

        try (TestNode reader = TestNode.start(following)) {
          psql.run("INSERT INTO products VALUES (1);");
          assertThat(other.client().send("POST", "/v1/barrier").status()).isEqualTo(204);
          corral.ok("barrier");
          assertShowsItsWork(reader.client(), postgres.password());
          assertThat(corral.run("remove-slot", file).err())
              .contains("a node is reading the slot corral_shop");
        }

        Await.until(
            () ->
                assertThat(other.client().get("/v1/status").body())
                    .contains("the change stream corral_shop is ", "run corral remove-slot"));
        assertThat(other.client().get("/metrics").body()).contains("corral_changes_late 1.0");
        Await.until(
            () -> assertThat(psql.run("SELECT active FROM pg_replication_slots;")).isEqualTo("f"));
        assertThat(Cli.alone().ok("remove-slot", file).err())
            .contains("the nodes have not been told");
        assertThat(psql.run("SELECT slot_name FROM pg_replication_slots;")).isEmpty();

        assertThat(corral.ok("remove-slot", file).err()).isEmpty();
        assertThat(other.client().get("/metrics").body()).contains("corral_changes_late 0.0");
      }
    }
  }

  private static void assertShowsItsWork(Client reader, String password) {
    assertThat(reader.get("/metrics").body())
        .contains(
            "corral_changes_reading{slot=\"corral_shop\"} 1.0",
            "corral_changes_transactions_total{slot=\"corral_shop\"} 1.0",
            "corral_changes_wal_bytes{slot=\"corral_shop\"}");
    assertThat(reader.get("/v1/status").body()).contains("walBytes").doesNotContain(password);
  }
}
