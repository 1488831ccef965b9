package io.corral.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.hazelcast.instance.BuildInfoProvider;
import io.corral.cluster.process.Checkout;
import io.corral.cluster.process.Wait;
import io.corral.outbox.OutboxOptions;
import io.corral.outbox.OutboxRelay;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LibraryClasspathTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "io/vertx/ext/web/Router.class",
        "com/fasterxml/jackson/dataformat/yaml/YAMLFactory.class",
        "org/yaml/snakeyaml/Yaml.class",
        "io/vertx/pgclient/PgConnection.class",
        "com/ongres/scram/client/ScramClient.class",
        "picocli/CommandLine.class",
        "io/micrometer/prometheusmetrics/PrometheusMeterRegistry.class",
        "io/prometheus/metrics/model/registry/PrometheusRegistry.class"
      })
  void whatOnlyTheNodeNeedsDoesNotReachALibraryUser(String file) throws IOException {
    try (JarFile node = new JarFile(Checkout.resolve("target/corral-node.jar").toFile())) {
      assertThat(node.getEntry(file)).as("in the node's jar").isNotNull();
    }
    assertThat(ClassLoader.getSystemResource(file)).as("on a user's classpath").isNull();
  }

  @Test
  void libraryUserGetsCorralsHazelcastAndNotVertxsOlderOne() {
    assertThat(BuildInfoProvider.getBuildInfo().getVersion()).isEqualTo("5.7.0");
  }

  @Test
  void relayWithoutThePostgresClientNamesTheDependency() {
    Vertx vertx = Vertx.vertx();
    OutboxOptions options = new OutboxOptions().setUrl("postgresql://corral@127.0.0.1/shop");
    try {
      assertThatThrownBy(() -> Wait.result(vertx.deployVerticle(new OutboxRelay(options))))
          .hasMessageContaining("io.vertx:vertx-pg-client");
    } finally {
      Wait.result(vertx.close());
    }
  }
}
