package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.hazelcast.config.Config;
import com.hazelcast.config.ConfigXmlGenerator;
import com.hazelcast.config.FileSystemXmlConfig;
import io.corral.ClusterOptions;
import io.corral.CorralCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HazelcastFileTest {

  @Test
  void theSampleIsWhatANodeOfTheSampleClusterWouldUse() throws IOException {
    ClusterOptions cluster = NodeFile.read(Path.of("conf/node.yaml"), Map.of()).cluster();

    Config sample = new FileSystemXmlConfig("conf/hazelcast.xml");

    assertThat(settings(sample))
        .containsExactlyInAnyOrderElementsOf(
            settings(CorralCluster.hazelcastConfig(cluster.setPort(5704))));
    assertThat(sample.getAdvancedNetworkConfig().getJoin().getMulticastConfig().isEnabled())
        .isFalse();
    assertThat(sample.getAdvancedNetworkConfig().getJoin().getAutoDetectionConfig().isEnabled())
        .isFalse();
    assertThat(sample.getProperty("hazelcast.phone.home.enabled")).isEqualTo("false");
  }

  /** Every setting, defaults included. */
  private static List<String> settings(Config config) {
    // Looking this one up creates it, which only one of the two has done so far.
    config.getMultiMapConfig("default");
    return new ConfigXmlGenerator().generate(config).lines().toList();
  }
}
