package io.corral.node;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.corral.Consistency;
import io.corral.RedisConfig;
import io.corral.testing.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The samples in {@code conf} that need secrets and certificates. No node is started. */
class DeploymentSamplesTest {
  private static final Pattern FILE = Pattern.compile("/etc/corral/[\\w./-]+");
  private static final String ADDRESS = "192.0.2.1";

  @TempDir static Path directory;
  private static Certificates tls;

  @BeforeAll
  static void createCertificates() throws Exception {
    tls = Certificates.create(directory);
  }

  @Test
  void theProductionSampleLoads() throws IOException {
    NodeFile file = read(Files.readString(Path.of("conf/production.yaml")), "NODE_ADDRESS");

    assertThat(file.corral().getRedis().getType()).isEqualTo(RedisConfig.Type.SENTINEL);
    assertThat(file.corral().getCaches().get("best-sellers").getConsistency())
        .isEqualTo(Consistency.EVENTUAL);
    assertThat(file.cluster().getTls()).isNotNull();
    assertThat(file.http().scheme()).isEqualTo("https");
    assertThat(file.http().admin().getReadToken()).isEqualTo("read-token");
  }

  @Test
  void theManifestAgreesWithItsNodeFile() throws IOException {
    Map<String, JsonNode> manifest = manifest();
    JsonNode pod = manifest.get("Deployment corral").at("/spec/template/spec");
    JsonNode container = pod.at("/containers/0");
    String yaml = manifest.get("ConfigMap corral").at("/data/node.yaml").asText();

    NodeFile file = read(yaml, container.at("/env/0/name").asText());

    String http = "" + file.http().port();
    String hazelcast = "" + file.cluster().getPort();
    String bus = "" + file.cluster().getBusPort();
    assertThat(container.findValuesAsText("containerPort")).containsExactly(http, hazelcast, bus);
    assertThat(container.findValuesAsText("scheme"))
        .hasSize(3)
        .allMatch(file.http().scheme()::equalsIgnoreCase);
    assertThat(FILE.matcher(yaml).results().map(path -> Path.of(path.group()).getParent() + ""))
        .isSubsetOf(container.findValuesAsText("mountPath"));
    assertThat(manifest.get("NetworkPolicy corral").at("/spec/ingress"))
        .map(rule -> rule.findValuesAsText("port"))
        .containsExactly(List.of(hazelcast, bus), List.of(http));
    JsonNode members = manifest.get("Service " + file.cluster().getDns().split("\\.", 2)[0]);
    assertThat(members.at("/spec/clusterIP").asText()).isEqualTo("None");
    assertThat(members.at("/spec/publishNotReadyAddresses").asBoolean()).isTrue();
    assertThat(pod.get("terminationGracePeriodSeconds").asInt())
        .isGreaterThan(30 + container.at("/lifecycle/preStop/exec/command/1").asInt());
  }

  private static Map<String, JsonNode> manifest() throws IOException {
    Map<String, JsonNode> byName = new HashMap<>();
    try (MappingIterator<JsonNode> documents =
        new YAMLMapper()
            .readerFor(JsonNode.class)
            .readValues(Path.of("conf/kubernetes.yaml").toFile())) {
      for (JsonNode object : documents.readAll()) {
        byName.put(
            object.get("kind").asText() + " " + object.at("/metadata/name").asText(), object);
      }
    }
    return byName;
  }

  /** With a stand-in for each file that the sample names. A secret is its file's name. */
  private static NodeFile read(String yaml, String addressVariable) throws IOException {
    String moved = yaml;
    for (String path : FILE.matcher(yaml).results().map(MatchResult::group).toList()) {
      String name = Path.of(path).getFileName().toString();
      Path standIn =
          switch (name.substring(name.indexOf('.') + 1)) {
            case "key" -> tls.keyFile();
            case "crt", "pem" -> tls.certFile();
            default -> Files.writeString(directory.resolve(name), name + "\n");
          };
      moved = moved.replace(path, standIn.toString());
    }
    return NodeFile.read(
        Files.writeString(directory.resolve("node.yaml"), moved), Map.of(addressVariable, ADDRESS));
  }
}
