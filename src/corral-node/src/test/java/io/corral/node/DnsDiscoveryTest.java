package io.corral.node;

import static io.corral.testing.Client.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Ports;
import io.corral.testing.RedisServer;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Nodes on the same ports of different loopback addresses, as pods are. */
@ExtendWith(VertxExtension.class)
@EnabledOnOs(value = OS.LINUX, disabledReason = "elsewhere, loopback has only 127.0.0.1")
@Tag("slow")
class DnsDiscoveryTest {
  private final int port = Ports.free();
  private final int busPort = Ports.free();

  @TempDir Path directory;

  @Test
  void nodesThatStartBeforeTheirNameExistsFormOneCluster(Vertx vertx) throws Exception {
    Site site = new Site(vertx);
    Client a = new Client(Ports.free());
    Client b = new Client(Ports.free());
    Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost\n");
    try (RedisServer redis = new RedisServer();
        NodeProcess first = start("127.0.0.2", a, redis, site);
        NodeProcess second = start("127.0.0.3", b, redis, site)) {
      first.awaitOutput("Ready at");
      second.awaitOutput("Ready at");
      assertThat(first.output()).containsOnlyOnce("cluster.dns \"members.test\" has no address");
      assertThat(status(a)).doesNotContain("\"reached\":true");

      // Nobody is at the first address.
      Files.writeString(
          hosts, "127.0.0.4 members.test\n127.0.0.2 members.test\n127.0.0.3 members.test\n");

      Await.until(() -> assertThat(status(a)).contains("\"reached\":true"));
      Await.until(() -> assertThat(status(b)).contains("\"reached\":true"));
      assertThat(b.get(entry("page", "1")).body()).isEqualTo("/1");
      site.on("/1", asked -> asked.response().end("edited"));
      assertThat(a.send("DELETE", entry("page", "1")).status()).isEqualTo(204);
      assertThat(b.get(entry("page", "1")).body()).isEqualTo("edited");
    }
  }

  private static String status(Client node) {
    return node.get("/v1/status").body().replace(" ", "");
  }

  private NodeProcess start(String host, Client client, RedisServer redis, Site site)
      throws Exception {
    String yaml =
        """
        namespace: dns-%d
        redis: %s
        cluster: {host: %s, port: %1$d, busPort: %d, dns: members.test}
        http: {port: %d}
        caches: {page: {ttl: 1h, loader: {url: "%s/{key}"}}}
        """;
    return new NodeProcess(
        directory,
        host,
        yaml.formatted(port, redis.url(), host, busPort, client.port(), site.url()));
  }
}
