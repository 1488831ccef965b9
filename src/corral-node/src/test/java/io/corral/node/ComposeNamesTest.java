package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Certificates;
import io.corral.testing.Client;
import io.corral.testing.Ports;
import io.corral.testing.PostgresServer;
import io.corral.testing.RawServer;
import io.corral.testing.RedisServer;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import io.vertx.sqlclient.SqlConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Two nodes and the command line, where every server has a name as Compose makes them. */
@ExtendWith(VertxExtension.class)
@Tag("slow")
class ComposeNamesTest {
  private static final String NAMES =
      "shop_redis shop_origin shop_varnish shop_db node_1 node_2.shop_default";

  private final int[] httpPorts = {Ports.free(), Ports.free()};
  private final int[] clusterPorts = {Ports.free(), Ports.free()};

  @TempDir Path directory;

  @Test
  void everyServerIsReached(Vertx vertx) throws Exception {
    Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost " + NAMES + "\n");
    Certificates tls = Certificates.named(directory, NAMES.split(" "));
    try (RedisServer redis = new RedisServer();
        RawServer site = new RawServer();
        PostgresServer postgres = new PostgresServer()) {
      postgres.crash();
      postgres.start(tls, tls.certFile());
      SqlConnection database = postgres.connect(vertx, "postgres");
      run(database, Files.readString(Path.of("conf/outbox.sql")));
      run(database, "CREATE ROLE shop SUPERUSER LOGIN PASSWORD 'secret'");
      String servers =
          """
          namespace: compose
          redis: redis://shop_redis:%d
          outbox: {url: "postgresql://shop:secret@shop_db:%d/postgres", tls: true, caFile: named.crt}
          edges: [{type: varnish, url: "http://shop_varnish:%d/purge"}]
          caches:
            page:
              ttl: 1h
              loader: {url: "http://shop_origin:%3$d/{key}"}
              writer: {url: "http://shop_origin:%3$d/written/{key}"}
          """
              .formatted(redis.port(), postgres.port(), site.port());
      String https = "tls: {certFile: named.crt, keyFile: named.key}";
      try (NodeProcess first = start(0, "node_1", servers, "hosts: [node_1]");
          NodeProcess second =
              start(1, "node_2.shop_default", servers, "token: secret, " + https)) {
        first.awaitOutput("Ready at");
        second.awaitOutput("Ready at");
        Client client = new Client(httpPorts[0]);
        Await.until(
            () ->
                assertThat(client.get("/v1/status").body()).containsPattern("reached\" *: *true"));

        command("http://node_1:" + httpPorts[0], "get", "page", "lamp").awaitOutput("/lamp");
        Files.writeString(directory.resolve("token"), "secret");
        command(
                "https://node_2.shop_default:" + httpPorts[1],
                "get",
                "page",
                "lamp",
                "--ca-file=named.crt",
                "--token-file=token")
            .awaitOutput("/lamp");
        assertThat(site.requests("/lamp"))
            .extracting(request -> request.header("Host"))
            .containsExactly("shop_origin:" + site.port());

        run(
            database,
            "INSERT INTO corral_outbox (invalidation) VALUES ('{\"caches\": [\"page\"]}')");
        site.on("/lamp", request -> request.send(RawServer.ok("edited")));
        Await.until(
            () -> assertThat(client.get(Client.entry("page", "lamp")).body()).isEqualTo("edited"));

        assertThat(client.send("PUT", Client.entry("page", "desk"), "oak").status()).isEqualTo(204);
        assertThat(site.requests("/written/desk")).hasSize(1);
        Await.until(() -> assertThat(site.requests("/purge")).isNotEmpty());
      }
    }
  }

  private static void run(SqlConnection database, String sql) {
    Await.result(database.query(sql).execute());
  }

  private NodeProcess start(int index, String host, String servers, String http)
      throws IOException {
    String own =
        """
        http: {host: %s, port: %d, %s}
        cluster:
          host: %1$s
          port: %d
          members: ["node_1:%d", "node_2.shop_default:%d"]
          tls: {certFile: named.crt, keyFile: named.key, caFile: named.crt}
        """
            .formatted(
                host,
                httpPorts[index],
                http,
                clusterPorts[index],
                clusterPorts[0],
                clusterPorts[1]);
    return new NodeProcess(directory, host, servers + own);
  }

  private NodeProcess command(String url, String... arguments) throws IOException {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.add("--url=" + url);
    return new NodeProcess(directory, "command", all);
  }
}
