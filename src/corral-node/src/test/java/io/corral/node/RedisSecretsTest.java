package io.corral.node;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.corral.RedisConfig;
import io.corral.testing.Await;
import io.corral.testing.RedisServer;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis's user and password, from files that change under a running node. */
@Tag("slow")
class RedisSecretsTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{endpoints: ['redis://127.0.0.1'], user: '${file:${D}/user}', password: '${file:${D}/pw}'}",
        "{endpoints: ['redis://${file:${D}/user}:${file:${D}/pw}@127.0.0.1']}",
        "redis://${file:${D}/user}:${file:${D}/pw}@127.0.0.1"
      })
  void filesAreReadAgainHoweverTheyWereSaved(String redis) throws IOException {
    write("user", "blue");
    write("pw", "old");
    RedisConfig config = read(redis);

    for (String saved : List.of("%s", "%s\n", "%s\r\n", "\uFEFF%s\r\n")) {
      write("user", saved.formatted("green"));
      write("pw", saved.formatted("s3cret+é"));
      assertThat(config.getUserSupplier().get()).isEqualTo("green");
      assertThat(config.getPasswordSupplier().get()).isEqualTo("s3cret+é");
    }
    Files.writeString(directory.resolve("pw"), "\uFEFFs3cret\r\n", UTF_16LE);
    assertThat(config.getPasswordSupplier().get()).isEqualTo("s3cret");
    assertThat(config.toJson().encode()).doesNotContain("s3cret");
  }

  @Test
  void passwordForAnotherServerIsNotSentToThisOne() throws IOException {
    write("url", "redis://:old@127.0.0.1:1");
    RedisConfig config = read("${file:${D}/url}");
    write("url", "redis://:new@127.0.0.1:1");
    assertThat(config.getPasswordSupplier().get()).isEqualTo("new");

    write("url", "redis://:other@127.0.0.1:2");

    assertThat(config.getPasswordSupplier().get()).isEqualTo("new");
    write("url", "redis://:s3cret");
    assertThatThrownBy(config.getPasswordSupplier()::get)
        .hasMessageContaining("is not a Redis URL")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void nodeNamesAFileThatIsMissingOrEmptyAndSignsInWhenItIsBack() throws IOException {
    Path file = write("pw", "s3cret-1\n");
    try (RedisServer redis = new RedisServer()) {
      redis.call("ACL", "SETUSER", "app", "on", ">s3cret-1", "~*", "+@all");
      String yaml = "namespace: shop\nredis: redis://app:${file:%s}@127.0.0.1:%d\nhttp: {port: 0}";
      try (TestNode node = TestNode.start(yaml.formatted(file, redis.port()))) {
        Files.delete(file);
        redis.call("ACL", "SETUSER", "app", "resetpass", ">s3cret-2");
        redis.call("CLIENT", "KILL", "USER", "app");
        Await.until(() -> assertThat(status(node)).contains("needs the file", "no such file"));
        write("pw", "\r\n");
        Await.until(() -> assertThat(status(node)).contains("the file is empty"));

        write("pw", "s3cret-2\r\n");

        Await.until(
            () -> assertThat(status(node)).contains("\"held\":true").doesNotContain("trouble"));
        assertThat(status(node)).doesNotContain("s3cret");
      }
    }
  }

  private static String status(TestNode node) {
    return new JsonObject(node.client().get("/v1/status").body()).encode();
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }

  private RedisConfig read(String redis) throws IOException {
    Path file = write("node.yaml", "namespace: shop\nredis: " + redis);
    return NodeFile.read(file, Map.of("D", directory.toString())).corral().getRedis();
  }
}
