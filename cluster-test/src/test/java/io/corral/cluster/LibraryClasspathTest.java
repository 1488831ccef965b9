package io.corral.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.corral.cluster.process.Checkout;
import java.io.IOException;
import java.util.jar.JarFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LibraryClasspathTest {

  @ParameterizedTest
  @ValueSource(
      strings = {
        "io/vertx/ext/web/Router.class",
        "com/fasterxml/jackson/dataformat/yaml/YAMLFactory.class",
        "org/yaml/snakeyaml/Yaml.class",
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
}
