package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Await;
import io.corral.testing.Client;
import io.corral.testing.Ports;
import io.corral.testing.ProxyServer;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A node from a file, behind the shipped configurations. */
@ExtendWith(VertxExtension.class)
@Tag("slow")
class BehindProxiesTest {
  private static final String PATH = Client.entry("page", "a%2Fb");

  @Test
  void visitorFromAnotherSiteReadsThroughBothAndSeesAnEdit(
      Vertx vertx, @TempDir Path forVarnish, @TempDir Path forNginx) throws IOException {
    Site site = new Site(vertx);
    int port = Ports.free();
    int varnishPort = Ports.free();
    int nginxPort = Ports.free();
    String file =
        """
        http: {port: %d}
        edges: [{type: Varnish, url: "http://127.0.0.1:%d"}, {type: nginx}]
        caches:
          page: {ttl: 1h, loader: {url: "%s/{key}"}, http: {edgeTtl: 1h}}
        """;
    ProxyServer varnish = ProxyServer.varnish(forVarnish, varnishPort, port);
    ProxyServer nginx = ProxyServer.nginx(forNginx, nginxPort, port);
    try (varnish;
        nginx;
        TestNode node = TestNode.start(file.formatted(port, varnishPort, site.url()))) {
      List<Client> visitors =
          Stream.of(varnishPort, nginxPort)
              .map(
                  proxy ->
                      new Client(proxy)
                          .with("Host: shop.example")
                          .with("Sec-Fetch-Site: cross-site")
                          .with("Referer: https://search.example/"))
              .toList();
      visitors.forEach(visitor -> assertThat(visitor.get(PATH).body()).isEqualTo("/a%2Fb"));
      Await.until(
          () ->
              assertThat(visitors.get(0).get(PATH).header("Cache-Status"))
                  .endsWith("varnish; hit"));

      site.on("/a%2Fb", request -> request.response().end("edited"));
      assertThat(node.client().send("DELETE", PATH).status()).isEqualTo(204);
      visitors.forEach(
          visitor -> Await.until(() -> assertThat(visitor.get(PATH).body()).isEqualTo("edited")));
    }
  }
}
